//! What a recipe sets, what it refuses, and the starter.

use glam::Vec3;
use serde_json::json;
use throng_asset::Model;
use throng_bake::{BakeErrorKind, BakeOptions, bake, recipe_beside, starter_recipe};

use crate::frames::assert_consistent;
use crate::support::*;

/// The waving figure with a hat, two events, and two more clips: one unnamed, one of the same name.
pub fn dressed() -> Gltf {
    let mut gltf = Gltf::waving();
    gltf.json["animations"][0]["extras"] =
        json!({"events": [{"name": "early", "time": 0.25}, {"name": "late", "time": 1.5}]});
    for name in ["", "wave"] {
        let clip = gltf.clip(name);
        gltf.turn(clip, HIPS, Vec3::X, &[(0.0, 0.0), (0.5, 0.3), (1.0, 0.0)]);
    }
    gltf.node(Some(HAND), json!({"name": "hat", "mesh": 0}));
    gltf
}

fn clip_names(model: &Model) -> Vec<&str> {
    model.data().meta.clips.iter().map(|clip| clip.name.as_str()).collect()
}

#[test]
fn clips_keep_their_place_unless_the_recipe_chooses() {
    let entries =
        "[[clip]]\nfrom = 2\nname = 'nod'\n[[clip]]\nname = 'wave'\nloop = true\nfps = 4\n";
    let model = dressed().bake_recipe(entries);
    assert_eq!(clip_names(&model), ["wave", "", "nod"]);
    let wave = &model.data().meta.clips[0];
    assert!(wave.looping && wave.frames.count == 9);
    assert_eq!(
        clip_names(&dressed().bake_recipe(&format!("only_listed_clips = true\n{entries}"))),
        ["nod", "wave"]
    );
    assert_eq!(
        clip_names(&dressed().bake_recipe("[[clip]]\nfrom = 1\nskip = true")),
        ["wave", "wave"]
    );
}

#[test]
fn one_take_is_cut_into_several_with_their_events() {
    let model = dressed().bake_recipe(
        "only_listed_clips = true
         [[clip]]
         name = 'up'
         from = 'wave'
         end = 0.75
         source_events = false
         [[clip]]
         name = 'over'
         from = 'wave'
         start = 1.25
         [[clip.events]]
         name = 'hit'
         time = 0
         int = 7
         float = 2
         string = 'left'",
    );
    let [up, over] = &model.data().meta.clips[..] else { panic!("{:?}", clip_names(&model)) };
    assert_eq!((up.duration, over.start, over.duration, up.events.len()), (0.75, 0.0, 0.75, 0));
    let events = over.events.iter().map(|e| (&*e.name, e.time, e.int, e.float, &*e.string));
    assert_eq!(Vec::from_iter(events), [("hit", 0.0, 7, 2.0, "left"), ("late", 0.25, 0, 0.0, "")]);
    for (clip, seconds, angle) in [(0, 0.75, 0.75_f32), (1, 0.0, 1.25), (1, 0.5, 1.75)] {
        let hand = socket_position(model.clip_at(clip).unwrap().pose(seconds), 0);
        assert_near(hand, [-angle.sin(), 1.0 + angle.cos(), 0.0], 1e-4);
    }
    assert_consistent(&model);
}

#[test]
fn scale_facing_and_left_out_parts_shape_model_space() {
    let mut gltf = dressed();
    gltf.json["nodes"][0]["translation"] = json!([1, 0, 0]);
    let model = gltf.bake_recipe("scale = '2'\nfacing = '+X'\nleave_out = 'hat'");
    assert_eq!(Vec::from_iter(model.parts()), ["body"]);
    assert_near(model.data().meta.rest_bounds[0].into(), [0.0, 0.0, 1.5], 1e-5);
    assert_near(model.data().meta.rest_bounds[1].into(), [0.0, 4.0, 2.5], 1e-5);
    assert_near(socket_position(model.rest_pose(), 0), [0.0, 4.0, 2.0], 1e-5);
    assert_consistent(&model);
}

#[test]
fn sockets_come_from_the_prefix_the_recipe_and_the_options() {
    let mut gltf = Gltf::waving();
    gltf.json["nodes"][0]["scale"] = json!([0.01, 0.01, 0.01]);
    let model = gltf.bake_recipe("[[socket]]\nnode = 'arm'\nname = 'elbow'\ntranslation = [0.01, 0, 0]\nrotation = [90, 90, 0]");
    assert_eq!(Vec::from_iter(model.sockets()), ["AP_hand", "elbow"]);
    assert_near(socket_position(model.rest_pose(), 1), [0.01, 0.01, 0.0], 1e-7);
    assert_near(model.rest_pose().socket(1).unwrap().y_axis.truncate(), [0.01, 0.0, 0.0], 1e-7);
    assert_consistent(&model);

    assert_eq!(
        Vec::from_iter(gltf.bake_recipe("socket_prefix = 'hi'\nsocket = ['arm']").sockets()),
        ["hips", "arm"]
    );
    assert_eq!(gltf.bake_recipe("socket_prefix = ''").sockets().len(), 0);
    let model =
        gltf.try_bake(&BakeOptions::new().socket("hips").socket("AP_hand").socket("hips")).unwrap();
    assert_eq!(Vec::from_iter(model.sockets()), ["AP_hand", "hips"]);
    assert_says(
        gltf.try_bake(&BakeOptions::new().socket("hip")).unwrap_err(),
        &["figure.glb", "nearest is \"hips\""],
    );
}

#[test]
fn a_socket_on_a_node_that_moves_no_vertex_gets_its_own_bone() {
    let mut gltf = Gltf::waving();
    gltf.turn(0, HAND, Vec3::X, &[(0.0, 0.0), (0.1, 2.0), (2.0, 0.0)]);
    let model = gltf.bake();
    assert_eq!(model.joint_count(), 3);
    assert_consistent(&model);
    assert_eq!(gltf.bake_recipe("socket_prefix = ''").joint_count(), 2);
}

#[test]
fn faults_name_their_line_and_the_fix() {
    let faults: [(&str, usize, &[&str]); 28] = [
        ("scael = 2", 2, &["\"scael\"", "nearest is \"scale\""]),
        ("[[clip]]\nname = 'wave'\nlooping = true", 4, &["nearest is \"loop\""]),
        ("[[clip]]\nname = 'wave'\nleave_out = []", 4, &["above the first"]),
        ("\n[[clip]]\nname = 'Wave'", 4, &["no clip", "nearest is \"wave\""]),
        ("[[clip]]\nfrom = 3", 3, &["no clip 3"]),
        ("[[clip]]\nloop = true", 2, &["needs `name` or `from`"]),
        ("[[clip]]\nfrom = 0\nend = 48", 4, &["past the clip's end at 2 s"]),
        ("[[clip]]\nfrom = 0\nstart = 1\nend = 0.5", 5, &["before `start`"]),
        (
            "[[clip]]\nfrom = 0\nstart = 1\nevents = [\n{ name = 'a', time = 1.5 }]",
            6,
            &["counted from its `start`"],
        ),
        ("[[clip]]\nfrom = 0\nroot_motion.node = 'hip'", 4, &["nearest is \"hips\""]),
        ("[[clip]]\nfrom = 0\nloop = 'yes'", 4, &["true or false"]),
        ("[[clip]]\nfrom = 0\nloop = True", 4, &["lower case"]),
        ("leave_out = [\n'hat',\n'bod']", 4, &["nearest is \"body\""]),
        ("leave_out = ['hat', 'body']", 2, &["no part to bake"]),
        ("[[material]]\nname = 'clot'", 3, &["nearest is \"cloth\""]),
        ("[[material]]\nname = 'cloth'\ncolor = [255, 0, 0]", 4, &["#rrggbb"]),
        ("socket = ['arm', 'arm']", 2, &["taken"]),
        ("[[material]]\nname = 'cloth'\nmetalic = 1", 4, &["nearest is \"metallic\""]),
        ("[[mask]]\nname = 'top'\njoints = ['arms']", 4, &["nearest is \"arm\""]),
        ("[[mask]]\nname = 'top'\nexcept = 'arm'", 2, &["holds no joint"]),
        ("[[mask]]\nname = 'top'\njoints = 'arm'\nweights.arm = 0.5", 5, &["two weights"]),
        ("scale = nan", 2, &["above 0"]),
        ("scale = 0,5", 2, &["like 0.5"]),
        ("fps = 0", 2, &["frame rate"]),
        ("facing = 'up'", 2, &["\"+z\""]),
        ("clips_from = \"clips\\walk.glb\"", 2, &["single quotes"]),
        ("clips_from = 'gone.glb'", 2, &["gone.glb"]),
        ("levels.screen_shares = [0.5]", 2, &["_LOD1"]),
    ];
    for (recipe, line, parts) in faults {
        let error = dressed().try_recipe(recipe).unwrap_err();
        assert_says(&error, &["figure.toml", &format!("line {line}:")]);
        assert_says(&error, parts);
        assert_eq!(error.line(), Some(line));
    }
}

#[test]
fn bad_options_are_errors() {
    let new = BakeOptions::new;
    for options in [
        new().fps(0.0),
        new().fps(f32::NAN),
        new().fps(1e9),
        new().max_error(-1.0),
        new().max_error(f32::NAN),
    ] {
        assert!(matches!(
            Gltf::waving().try_bake(&options).unwrap_err().kind(),
            BakeErrorKind::Setting(_)
        ));
    }
}

#[test]
fn a_recipe_beside_its_source_is_used_and_options_win() {
    let folder = Folder::new();
    let model = folder.write("figure.glb", Gltf::waving().glb());
    let frames = |options: BakeOptions| bake(&model, &options).unwrap().frame_count() - 1;
    assert_eq!(recipe_beside(&model), None);

    let recipe = folder.write(
        "figure.toml",
        "\u{feff}# Ours.\r\nsource = './figure.glb'\r\n[[clip]]\r\nfrom = 0\r\nfps\u{a0}= 50\r\n",
    );
    assert_eq!((recipe_beside(&model), recipe_beside(&recipe)), (Some(recipe), None));
    assert_eq!((frames(BakeOptions::new()), frames(BakeOptions::new().fps(100.0))), (101, 201));

    folder.write("figure.toml", "source = 'figure.glb'\nfps = = 1");
    assert_says(bake(&model, &BakeOptions::new()).unwrap_err(), &["figure.toml", "line 2"]);

    folder.write("other.glb", Gltf::figure().glb());
    folder.write("figure.toml", "source = 'other.glb'");
    assert_eq!(
        (recipe_beside(&model), bake(&model, &BakeOptions::new()).unwrap().warnings().len()),
        (None, 0)
    );

    folder.write("figure.toml", "sorce = 'figure.glb'");
    assert_warns(&bake(&model, &BakeOptions::new()).unwrap(), &["\"figure.toml\" is not used"]);
}

/// A file with no mesh that turns `arm`, and a `tail` that the figure lacks.
pub fn library() -> Gltf {
    let json = json!({"asset": {"version": "2.0"}, "nodes": [{"name": "tail"}, {"name": "arm"}]});
    let mut library = Gltf { json, binary: Vec::new() };
    let clip = library.clip("borrowed");
    library.turn(clip, 0, Vec3::X, &[(0.0, 0.0), (1.0, 1.0)]);
    library.turn(clip, 1, Vec3::X, &[(0.0, 0.0), (1.0, 1.0)]);
    library
}

#[test]
fn clips_from_another_file_move_nodes_of_the_same_name() {
    let mut gltf = Gltf::waving();
    let matrix = [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 1, 0, 1];
    gltf.json["nodes"][ARM] = json!({"name": "arm", "matrix": matrix, "children": [HAND]});
    let folder = Folder::new();
    let with = |library: &Gltf| {
        gltf.try_bake(&BakeOptions::new().clips_from(folder.write("clips.glb", library.glb())))
    };
    let model = with(&library()).unwrap();
    assert_eq!(clip_names(&model), ["wave", "borrowed"]);
    let hand = socket_position(model.clip_at(1).unwrap().pose(1.0), 0);
    assert_near(hand, [0.0, 1.0 + 2.0 * 1_f32.cos(), 2.0 * 1_f32.sin()], 2e-4);
    assert_warns(&model, &["clips.glb", "\"tail\""]);

    let mut stranger = library();
    stranger.json["nodes"][1]["name"] = json!("mixamorig:Arm");
    assert_says(with(&stranger).unwrap_err(), &["clips.glb", "\"mixamorig:Arm\"", "\"hips\""]);
    assert_says(with(&Gltf::figure()).unwrap_err(), &["clips.glb", "no animations"]);
}

#[test]
fn the_unedited_starter_bakes_the_same_model() {
    let mut gltf = dressed();
    let hostile = "a\"b\\c\n[[clip]] # é\u{7f}";
    for (array, index) in [("nodes", BODY), ("nodes", ARM), ("materials", 0), ("animations", 2)] {
        gltf.json[array][index]["name"] = json!(hostile);
    }
    gltf.clip("wave");
    gltf.json["nodes"][HIPS]["name"] = json!("arm");
    let folder = Folder::new();
    let source = folder.write("my models/figure.v2.glb", gltf.glb());
    let clips = folder.write("clips/extra.glb", library().glb());
    let full = BakeOptions::new()
        .max_error(0.003)
        .fps(29.97)
        .socket(hostile)
        .socket("AP_hand")
        .clips_from(clips);
    for options in [BakeOptions::new(), full] {
        let expected = bake(&source, &options).unwrap().to_bytes();
        let recipe =
            folder.write("my models/figure.v2.toml", starter_recipe(&source, &options).unwrap());
        assert!(bake(&recipe, &BakeOptions::new()).unwrap().to_bytes() == expected);
        assert!(bake(&source, &options).unwrap().to_bytes() == expected);
        std::fs::remove_file(recipe).unwrap();
    }
}

#[test]
fn the_starter_s_commented_settings_are_valid() {
    let mut gltf = dressed();
    gltf.node(None, json!({"name": "body_LOD1", "mesh": 0, "skin": 0}));
    let folder = Folder::new();
    folder.write("more-clips.glb", library().glb());
    folder.write("other.png", png(2, |x, _| [x as u8; 4]));
    let starter =
        starter_recipe(folder.write("figure.glb", gltf.glb()), &BakeOptions::new()).unwrap();
    let is_setting =
        |line: &&str| !line.starts_with(' ') && (line.contains(" = ") || line.starts_with("[["));
    let lines =
        starter.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
    let model =
        bake(folder.write("figure.toml", Vec::from_iter(lines).join("\n")), &BakeOptions::new())
            .unwrap();
    assert_eq!(Vec::from_iter(model.sockets()), ["AP_hand", "weapon"]);
    assert_eq!(Vec::from_iter(model.masks()), ["upper_body"]);
    assert!(model.regions().eq(["team"]) && model.outfits().eq(["gear"]));
    assert!(model.skins().eq(["default", "night"]));
}
