//! Files that a model refers to, and the file that it is saved as.

use throng_asset::Model;
use throng_bake::{BakeErrorKind, BakeOptions, bake, bake_bytes, input_files, save};

use crate::support::*;

#[test]
fn a_buffer_is_found_however_its_path_is_written() {
    let (gltf, folder) = (Gltf::waving(), Folder::new());
    folder.write("my data/é 100%.bin", &gltf.binary);
    for uri in [
        "my data/é 100%.bin",
        "my%20data/%C3%A9%20100%25.bin",
        ".\\my data\\é 100%.bin",
        "my%20data%5C%E9%20100%25.bin",
        "My Data/É 100%.BIN",
        "my data/e\u{301} 100%.bin",
    ] {
        let model = bake(folder.write("figure.GLTF", gltf.text(uri)), &BakeOptions::new()).unwrap();
        assert_eq!(model.data(), gltf.bake().data());
    }
}

#[test]
fn a_model_reads_nothing_outside_its_folder_unless_allowed() {
    let (gltf, folder) = (Gltf::waving(), Folder::new());
    let outside = folder.write("outside.bin", &gltf.binary);
    let mut uris = vec!["../outside.bin", "%2E%2E/outside.bin", outside.to_str().unwrap()];
    let source = folder.write("model/figure.gltf", "");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path("model/link.bin")).unwrap();
        uris.push("link.bin");
    }
    for uri in uris {
        std::fs::write(&source, gltf.text(uri)).unwrap();
        assert_says(
            bake(&source, &BakeOptions::new()).unwrap_err(),
            &["figure.gltf", "--allow-outside-files"],
        );
        assert_eq!(
            bake(&source, &BakeOptions::new().allow_outside_files(true)).unwrap().name(),
            "figure"
        );
        let from_bytes = bake_bytes("figure", gltf.text(uri).as_bytes(), &BakeOptions::new());
        assert_says(from_bytes.unwrap_err(), &["separate file"]);
    }
}

#[test]
fn a_buffer_that_is_cut_short_or_on_a_network_is_an_error() {
    let (gltf, folder) = (Gltf::waving(), Folder::new());
    folder.write("cut.bin", &gltf.binary[..gltf.binary.len() - 4]);
    for (uri, cause) in [("cut.bin", "cut short"), ("scheme://figure.bin", "only local paths")] {
        let options = BakeOptions::new().allow_outside_files(true);
        let error = bake(folder.write("figure.gltf", gltf.text(uri)), &options).unwrap_err();
        assert_says(error, &["figure.gltf", uri, cause]);
    }
}

#[test]
fn a_vrm_file_is_the_gltf_that_it_is() {
    let (mut gltf, folder) = (Gltf::waving(), Folder::new());
    gltf.json["extensionsRequired"] = serde_json::json!(["VRMC_vrm"]);
    let model = bake(folder.write("figure.VRM", gltf.glb()), &BakeOptions::new()).unwrap();
    assert_eq!(model.data().matrices, Gltf::waving().bake().data().matrices);
    assert_warns(&model, &["VRMC_vrm"]);
}

#[test]
fn the_inputs_are_all_that_a_bake_reads_or_looks_for() {
    let (mut gltf, folder) = (Gltf::waving(), Folder::new());
    gltf.texture(serde_json::json!({"uri": "missing.png"}));
    gltf.push("images", serde_json::json!({"uri": "../outside.png"}));
    let source = folder.write("figure.gltf", gltf.text("figure.bin"));
    folder.write("more.gltf", Gltf::waving().text("more.bin"));
    let names = || {
        let files = input_files(&source, &BakeOptions::new().clips_from(folder.path("extra.glb")));
        let name = |file: &std::path::PathBuf| file.file_name().unwrap().to_string_lossy().into();
        files.iter().map(name).collect::<Vec<String>>().join(" ")
    };
    let own = "extra.glb figure.TOML figure.bin figure.gltf figure.toml missing.png";
    assert_eq!(names(), own);
    folder.write(
        "figure.toml",
        "source = 'figure.gltf'\nclips_from = 'more.gltf'\nmaterial = { name = 'cloth', texture = 'red.png' }",
    );
    assert_eq!(names(), format!("{own} more.bin more.gltf red.png"));
}

#[test]
fn a_missing_source_is_an_io_error_that_names_it() {
    let folder = Folder::new();
    for name in ["gone.glb", "gone.toml", ""] {
        let error = bake(folder.path(name), &BakeOptions::new()).unwrap_err();
        assert!(matches!(error.kind(), BakeErrorKind::Io(_)) && error.path() == folder.path(name));
    }
}

#[test]
fn saving_replaces_the_file_and_leaves_nothing_else() {
    let (model, folder) = (Gltf::waving().bake(), Folder::new());
    let ordinary =
        std::fs::metadata(folder.write("earlier.throng", "earlier")).unwrap().permissions();
    for name in ["earlier.throng", "new.throng"] {
        save(&model, folder.path(name)).unwrap();
        assert_eq!(Model::load(folder.path(name)).unwrap().data(), model.data());
        assert_eq!(std::fs::metadata(folder.path(name)).unwrap().permissions(), ordinary);
    }
    assert_says(save(&model, folder.path("gone/model.throng")).unwrap_err(), &["model.throng"]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_reader_of_the_earlier_file_never_sees_the_new_one() {
    let folder = Folder::new();
    let path = folder.write("model.throng", "earlier");
    let reader = std::fs::File::open(&path).unwrap();
    save(&Gltf::waving().bake(), &path).unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "earlier");
}

#[test]
fn files_in_memory_bake_as_those_on_a_disk_do() {
    let (gltf, files) = (Gltf::waving(), throng_bake::MemoryFiles::new());
    let options = BakeOptions::new().files(&files);
    files.insert("art/figure.gltf", gltf.text("Data/Figure.bin").into_bytes());
    assert_says(bake("art/figure.gltf", &options).unwrap_err(), &["figure.gltf", "Figure.bin"]);
    files.insert("art/data/figure.bin", gltf.binary.clone());
    assert_eq!(bake("./art/figure.gltf", &options).unwrap().data(), gltf.bake().data());

    let mut recipe = throng_bake::RecipeEditor::open("art/figure.gltf", &options).unwrap();
    recipe.set_scale(2.0).unwrap();
    recipe.save().unwrap();
    assert_eq!(*files.get("art/figure.toml").unwrap(), *recipe.text().as_bytes());
    let diagonal = bake("art/figure.gltf", &options).unwrap().bounds().diagonal();
    assert!((diagonal / gltf.bake().bounds().diagonal() - 2.0).abs() < 1e-3);
    assert_says(bake("Cargo.toml", &options).unwrap_err(), &["Cargo.toml", "no such file"]);
}
