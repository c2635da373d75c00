//! Files that a model refers to, and the file that it is saved as.

use throng_asset::Model;
use throng_bake::{BakeErrorKind, BakeOptions, bake, bake_bytes, save};

use crate::support::*;

#[test]
fn a_buffer_is_found_however_its_path_is_written() {
    let (gltf, folder) = (Gltf::waving(), Folder::new());
    folder.write("my data/é 100%.bin", &gltf.binary);
    for uri in ["my data/é 100%.bin", "my%20data/%C3%A9%20100%25.bin", ".\\my data\\é 100%.bin"] {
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
