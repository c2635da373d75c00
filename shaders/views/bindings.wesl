// Bind group 0 of every pass that draws a view. Its layout is made from what this names.

import package::abi::frame::frame;
import package::resident::bones::bone_texture;
import package::resident::instances::{extras, looks, transforms};
import package::resident::poses::poses;
import package::resident::tables::tables;
import package::resident::textures::{Uv, sample_map};
import package::views::lists::lists;
import package::views::view::view;

fn bind_view() {
    _ = frame.number;
    _ = view.index;
    _ = tables[0];
    _ = transforms[0];
    _ = looks[0];
    _ = poses[0];
    _ = lists[0];
    _ = extras[0];
    _ = bone_texture;
    _ = sample_map(0u, Uv());
}
