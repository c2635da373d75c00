// The unit that a vertex of an instanced draw belongs to.

import package::abi::instance::Look;
import package::abi::lists::INSTANCE_QUADS;
import package::abi::pose::Pose;
import package::lib::placement::Placement;
import package::material::vertex::{DrawnInstance, TRACKS_MOTION, load_drawn_instance};
import package::resident::dress::{VARIETY, load_wardrobe};
import package::resident::skin::Instance;
import package::resident::tables::load_rig;
import package::views::lists::{lists, lod_list_index, resolved_quads};
import package::views::view::view;

struct ListedUnit {
    instance: DrawnInstance,
    // The last instance of a draw may have more copies than there are units left.
    is_past_end: bool,
}

fn load_resolved_instance(address: u32) -> Instance {
    let ids = lists[address];
    let position_and_scale = bitcast<vec4<f32>>(lists[address + 1u]);
    let placement = Placement(position_and_scale.xyz, position_and_scale.w, bitcast<vec4<f32>>(lists[address + 2u]));
    return Instance(placement, Pose(ids.x, ids.y), ids.z);
}

// `place` counts through the hardware's units of a LOD.
fn load_listed_unit(lod_id: u32, model_address: u32, place: u32) -> ListedUnit {
    let list = lod_list_index(view.index, lod_id) / 4u;
    let first_and_count = lists[list + 1u].xy;
    // It is read before it is known to be there, which lets the loads overlap.
    let address = first_and_count.x + place * resolved_quads();
    let shown = lists[address];
    var unit = ListedUnit();
    unit.instance.slot = lists[address + 1u].w;
    unit.instance.look = Look(0u, shown.y, shown.z, shown.w);
    unit.instance.choices = select(0u, shown.x, VARIETY);
    unit.instance.now = load_resolved_instance(address + 1u);
    if TRACKS_MOTION {
        // A frame with no room for motion has one instance, which then stands for both.
        unit.instance.before = load_resolved_instance(address + resolved_quads() - INSTANCE_QUADS);
    }
    let rig = load_rig(model_address);
    if place >= first_and_count.y {
        let counts = lists[list];
        let last_place = counts.y - counts.z - 1u;
        let visible = counts.x + min(place, last_place);
        unit = ListedUnit(load_drawn_instance(lists[visible / 4u][visible % 4u], model_address), place > last_place);
    }
    unit.instance.model_address = model_address;
    unit.instance.rig = rig;
    unit.instance.wardrobe = load_wardrobe(rig);
    return unit;
}
