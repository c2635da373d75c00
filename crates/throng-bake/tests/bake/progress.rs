//! What a bake tells its caller on the way.

use std::sync::mpsc::channel;

use throng_bake::{BakeOptions, Stage, bake_bytes};

#[test]
fn progress_rises_through_every_stage_to_one() {
    let (sender, receiver) = channel();
    let options = BakeOptions::new().on_progress(move |progress| sender.send(progress).unwrap());
    // The second bake with the same options starts afresh.
    for _ in 0..2 {
        bake_bytes("shield", throng_assets::SHIELD, &options).unwrap();
        let reports = Vec::from_iter(receiver.try_iter());
        let fractions = Vec::from_iter(reports.iter().map(|report| report.fraction()));
        assert!(matches!(fractions[..], [0.0, .., 1.0]), "{fractions:?}");
        assert!(fractions.is_sorted_by(|a, b| (0.0..=0.25).contains(&(b - a))), "{fractions:?}");
        let mut stages = Vec::from_iter(reports.iter().map(|report| report.stage()));
        stages.dedup();
        assert_eq!(stages, [Stage::Reading, Stage::Textures, Stage::Clips, Stage::Levels]);
    }
}
