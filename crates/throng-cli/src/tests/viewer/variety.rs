//! Making regions by clicking, and choosing what the units wear.

use throng::UnitId;
use throng::glam::Vec3;

use super::*;

impl Desk {
    fn unit(&self) -> UnitId {
        self.viewer().stage.focus().unwrap()
    }

    /// Clicks a point of the model at rest, and waits for the bake.
    fn click_on_model(&mut self, point: Vec3) {
        let world_from_model =
            self.viewer().stage.crowd().transform(self.unit()).unwrap().to_mat4();
        let viewport = self.viewer().views.viewports[0];
        let point = viewport.project(world_from_model.transform_point3(point)).unwrap();
        self.drag(PointerButton::Primary, point, point);
        self.finish_baking();
    }

    fn regions(&self) -> Vec<&str> {
        self.viewer().stage.model().regions().collect()
    }
}

#[test]
fn a_click_on_the_model_makes_a_region() {
    let mut desk = Desk::new("");
    desk.click("Rest pose");
    desk.click("Variety");
    desk.click("Material");
    desk.click_on_model(Vec3::new(0.0, 1.12, 0.14));
    desk.type_into("Region to add to", "metal");
    desk.click("Colour in its part");
    desk.click_on_model(Vec3::new(0.07, 1.74, 0.07));
    assert!(desk.regions() == ["team", "metal"] && desk.viewer().stage.selected.is_none());
    let selections = Vec::from_iter(desk.viewer().document.recipe().unwrap().region_selections());
    assert!(
        selections[0].materials == ["team"] && selections[1].parts == ["helmet"],
        "{selections:?}"
    );
    let [red, green, blue] = selections[1].near[0];
    assert!(170 < red && red < green && green < blue && blue < 215, "{selections:?}");
    assert_eq!(desk.viewer().stage.model().warnings().len(), 0);

    let color =
        |desk: &Desk| desk.viewer().stage.crowd().region_color(desk.unit(), "metal").unwrap();
    assert!(color(&desk).is_some());
    desk.click("Colour the regions");
    assert!(color(&desk).is_none());

    desk.type_into("Name of metal", "plate");
    desk.click("Remove team");
    desk.finish_baking();
    assert_eq!(desk.regions(), ["plate"]);
    desk.click("Save recipe");
    assert!(
        desk.read("soldier.toml").starts_with(&format!("{RECIPE}\n[[region]]\nname = \"plate\""))
    );
}

#[test]
fn the_chosen_skin_and_outfit_outlast_a_new_grid() {
    let mut desk = Desk::new("--count 9");
    desk.write(
        "soldier.toml",
        format!("{}[levels]\nmax_levels = 1", throng::builtin::SOLDIER_RECIPE),
    );
    desk.finish_baking();
    let worn = |desk: &Desk| {
        let throng_app::scene::Grid { crowd, units, .. } = &desk.viewer().stage.grid;
        let each = units.iter().map(|&it| {
            format!("{} {}", crowd.skin(it).unwrap(), crowd.outfit(it, "head").unwrap())
        });
        Vec::from_iter(each.collect::<std::collections::BTreeSet<_>>())
    };
    desk.click("Variety");
    assert_eq!(worn(&desk), ["steel helmet"]);
    desk.click("Dress at random");
    assert!(worn(&desk).len() > 2);
    desk.click("Skin: bronze");
    desk.click("head: bare");
    desk.harness.state_mut().stage.set_count(16).unwrap();
    assert_eq!(worn(&desk), ["bronze bare"]);
}
