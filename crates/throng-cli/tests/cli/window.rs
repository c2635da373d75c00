//! The real window, on an X server of the test's own.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

/// Ends with the test, however that ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Screen {
    _server: Running,
    display: String,
}

impl Screen {
    fn new() -> Self {
        let server = Command::new("Xvfb")
            .args([
                "-displayfd",
                "1",
                "-screen",
                "0",
                "1600x1200x24",
                "-nolisten",
                "tcp",
                "-noreset",
            ])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Running(server.expect("these tests need Xvfb: run tools/test.sh"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        Self { _server: server, display: format!(":{}", number.trim()) }
    }

    fn program(&self, folder: &Folder, arguments: &str, scale_factor: &str) -> Command {
        let mut command = folder.command(arguments);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command.env("WINIT_X11_SCALE_FACTOR", scale_factor);
        command
    }

    /// What xdotool prints, if it succeeds.
    fn xdotool(&self, arguments: &str) -> Option<String> {
        let mut command = Command::new("xdotool");
        let output = command.args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        let output = output.expect("these tests need xdotool: run tools/test.sh");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    }
}

/// The share of the pixels in the middle of a picture that have the soldier's blue.
fn soldier_share(folder: &Folder, name: &str) -> f32 {
    let picture = image::load_from_memory(&folder.read(name)).unwrap().into_rgba8();
    let (width, height) = picture.dimensions();
    let middle =
        image::imageops::crop_imm(&picture, width * 2 / 5, height / 4, width / 5, height / 3);
    let middle = middle.to_image();
    let is_blue = |pixel: &&image::Rgba<u8>| u32::from(pixel[2]) > u32::from(pixel[0]) + 50;
    middle.pixels().filter(is_blue).count() as f32 / middle.pixels().len() as f32
}

#[test]
fn the_window_shows_the_model_at_the_screens_scale_factor() {
    let (screen, folder) = (Screen::new(), Folder::new());
    let arguments = "view builtin:soldier --size 800x500 --frames 3 --screenshot shot.png";
    let report = json_of(&mut screen.program(&folder, arguments, "1.5"));
    assert_eq!((&report["frames"], &report["size"]), (&json!(3), &json!([1200, 750])));
    assert!(soldier_share(&folder, "shot.png") > 0.03);
}

#[test]
fn the_window_survives_being_resized_and_hidden() {
    let (screen, folder) = (Screen::new(), Folder::new());
    // The frames run out only if the keys below never arrive.
    let arguments =
        "view builtin:soldier --size 800x500 --frames 2000 --screenshot shot.png --json";
    let mut program = screen.program(&folder, arguments, "1");
    let mut program = Running(program.stdout(Stdio::piped()).spawn().unwrap());
    // The first frame names the window.
    let window = loop {
        assert_eq!(program.0.try_wait().unwrap(), None);
        match screen.xdotool("search --name soldier") {
            Some(window) => break window,
            None => std::thread::sleep(std::time::Duration::from_millis(100)),
        }
    };
    for step in ["windowsize --sync @ 1 1", "windowunmap --sync @", "windowmap --sync @"]
        .into_iter()
        .chain(["windowsize --sync @ 900 640", "windowfocus --sync @", "key ctrl+q"])
    {
        screen.xdotool(&step.replace('@', &window)).expect(step);
    }

    let mut said = String::new();
    program.0.stdout.take().unwrap().read_to_string(&mut said).unwrap();
    assert!(program.0.wait().unwrap().success());
    let report: Value = serde_json::from_str(&said).unwrap();
    assert_eq!(report["size"], json!([900, 640]));
    assert!(report["frames"].as_u64().unwrap() < 2000);
    assert!(soldier_share(&folder, "shot.png") > 0.03);
}

#[test]
fn with_no_display_it_points_to_render() {
    let mut command = Folder::new().command("view builtin:soldier");
    let command = command.current_dir("/").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        said.contains("no display") && said.contains("throng render builtin:soldier"),
        "{said}"
    );
}
