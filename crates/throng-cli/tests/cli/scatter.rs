//! `throng bench scatter`.

use crate::support::Folder;

#[test]
fn the_benchmark_generates_its_chunks_in_every_frame_by_either_compaction() {
    let folder = Folder::new();
    let run = |flags: &str| folder.json(&format!("bench scatter --size 96x64 --frames 2 {flags}"));
    let (summed, appended) = (run("--chunks 3 --screenshot out.png"), run("--chunks 3 --append"));
    assert!(summed["candidates"] == 3 * 4096 && summed["overflow"] == 0, "{summed}");
    assert!(summed["generated_chunks"] == 6 && summed["generate_ms"].is_f64(), "{summed}");
    assert!((8000..16_000).contains(&summed["generated"].as_u64().unwrap()));
    assert_eq!(summed["generated"], appended["generated"]);
    let passes = &folder.json("bench scatter --size 96x64 --frames 12 --chunks 1")["passes"];
    let has_timers = folder.json("adapter")["timers"] == true;
    assert_eq!(passes.to_string().contains("scatter"), has_timers, "{passes}");
    assert!(folder.read("out.png").starts_with(b"\x89PNG"));
    folder.fails("bench scatter --meadow --thin-from 0", 1, &["thins from"]);
}
