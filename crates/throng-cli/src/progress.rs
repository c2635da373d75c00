//! Progress bars, which show only while stderr is a terminal.

use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use throng::bake::BakeOptions;

use crate::output::one_line;

const BAKE_STEPS: f32 = 1000.0;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Lifts the bars off the terminal while `print` writes to it.
pub fn suspend<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

/// A bar that goes when its last clone is dropped.
pub fn bar(label: &str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:24!} [{bar:30}] {percent:>3}% {msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    let bar = ProgressBar::new(steps).with_style(style).with_prefix(one_line(label));
    BARS.add(bar.with_finish(ProgressFinish::AndClear))
}

/// Options that show each bake's progress, for as long as they live.
pub fn with_bar(options: BakeOptions, label: &str) -> BakeOptions {
    let bar = bar(label, BAKE_STEPS as u64);
    options.on_progress(move |progress| {
        bar.set_position((progress.fraction() * BAKE_STEPS) as u64);
        bar.set_message(progress.stage().to_string());
    })
}
