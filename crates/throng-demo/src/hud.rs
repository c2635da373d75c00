//! What the 2D layer draws: health bars, selection rings, the score and the map.

use anyhow::Result;
use throng::glam::camera::rh::{proj::directx::orthographic, view::look_at_mat4};
use throng::glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use throng::panels::Sources;
use throng::sprite::{
    Atlas, Canvas, DrawList, Fonts, GroundHeights, Label, Layer, Marker, MarkerId, MarkerSpace,
    Markers, Rect, Rgba, Shape, Sprite, SpriteMaterial, SpriteOptions, SpriteRenderer, SpriteView,
    TextStyle,
};
use throng::{Renderer, UnitId, View, wgpu};
use throng_app::{COLOR_FORMAT, Camera, DEPTH_FORMAT, DEPTH_MODE, Gpu};

use crate::battle::{Battle, TEAM_COLORS};
use crate::controls::Controls;
use crate::{MAIN_VIEW, MAP_VIEW};

pub const MAP_PX: u32 = 384;
const MAP_POINTS: f32 = 192.0;
/// The map shows this many metres a side, round the camera's target.
const MAP_METERS: f32 = 160.0;
const MARGIN: f32 = 14.0;
const BAR_DISTANCE: f32 = 42.0;

const GOLD: Rgba = Rgba::hex(0xffd75a);
const INK: Rgba = Rgba::hex(0x0d1220);

/// From straight above, with +X to the right.
pub fn map_view(camera: &Camera) -> View {
    let (half, middle) = (MAP_METERS / 2.0, camera.target.with_y(0.0));
    let view_from_world = look_at_mat4(middle + 40.0 * Vec3::Y, middle, Vec3::NEG_Z);
    View::new(
        MAP_VIEW,
        view_from_world,
        orthographic(-half, half, -half, half, 100.0, 0.0),
        [MAP_PX; 2],
    )
    .shadows(false)
}

pub struct Hud {
    pub scale_factor: f32,
    renderer: SpriteRenderer,
    atlas: Atlas,
    fonts: Fonts,
    canvas: Canvas,
    list: Option<DrawList>,
    map: SpriteMaterial,
    ground: GroundHeights,
    rings: Markers,
    bars: Markers,
    /// By [`UnitId::index`]. Only the wounded have one.
    bar_of: Vec<Option<MarkerId>>,
}

impl Hud {
    pub fn new(
        gpu: &Gpu,
        msaa: u32,
        map: &wgpu::TextureView,
        ground: &GroundHeights,
    ) -> Result<Self> {
        let options = SpriteOptions::new(COLOR_FORMAT)
            .depth_format(DEPTH_FORMAT)
            .depth_mode(DEPTH_MODE)
            .sample_count(msaa);
        Ok(Self {
            scale_factor: 1.0,
            renderer: SpriteRenderer::new(&gpu.device, options)?,
            atlas: Atlas::default(),
            fonts: Fonts::new(),
            canvas: Canvas::new(),
            list: None,
            map: SpriteMaterial::new("map").texture(map),
            ground: ground.clone(),
            rings: Markers::new(),
            bars: Markers::new(),
            bar_of: Vec::new(),
        })
    }

    pub fn add_to<'a>(&'a self, sources: Sources<'a>) -> Sources<'a> {
        self.list.iter().fold(sources.sprites(&self.renderer, &self.atlas), |sources, list| {
            sources.draw_list("HUD", list)
        })
    }

    pub fn show_wounds(&mut self, battle: &mut Battle, renderer: &mut Renderer) -> Result<()> {
        self.bar_of.resize(battle.crowd.capacity(), None);
        for (unit, health) in battle.wounded.drain(..) {
            let bar = &mut self.bar_of[unit.index()];
            if health <= 0.0 {
                bar.take().map_or(Ok(()), |bar| self.bars.remove(bar))?;
                continue;
            }
            let marker = Marker::on(renderer.anchor(&battle.crowd, unit)?);
            let bar = *bar.get_or_insert_with(|| {
                let shape = Shape::bar(Rect::centered([0.0, 0.0], [0.6, 0.085]), 1.0, INK)
                    .border(0.012, INK);
                self.bars.add(
                    marker.space(MarkerSpace::Facing).lift(2.1).max_distance(BAR_DISTANCE),
                    shape,
                )
            });
            self.bars.set_filled(bar, health)?;
            self.bars.set_color(bar, Rgba::hex(if health > 0.5 { 0x6fe060 } else { 0xffa030 }))?;
        }
        Ok(())
    }

    pub fn show_selection(
        &mut self,
        battle: &Battle,
        selection: &[UnitId],
        renderer: &mut Renderer,
    ) -> Result<()> {
        self.rings = Markers::new();
        let ring = Shape::circle([0.0, 0.0], 0.55).color(GOLD.alpha(0.2)).border(0.08, GOLD);
        for &unit in selection {
            let marker = Marker::on(renderer.anchor(&battle.crowd, unit)?);
            self.rings
                .add(marker.space(MarkerSpace::Ground).lift(0.18).hidden_by_depth(true), ring);
        }
        Ok(())
    }

    /// Comes after the crowd's own `prepare`.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        crowd_renderer: &Renderer,
        scene: &View,
        (battle, controls, camera): (&Battle, &Controls, &Camera),
    ) -> Result<()> {
        let view = SpriteView::over(scene)
            .scale_factor(self.scale_factor)
            .anchors(crowd_renderer.anchors())
            .ground(&self.ground);
        let size = view.size_points();
        self.canvas.set_layer(Layer::world(0));
        self.canvas.draw_markers(&self.rings, 0.0);
        self.canvas.draw_markers(&self.bars, 1.0);
        self.canvas.set_layer(Layer::screen(1));
        if let Some(area) = controls.dragged {
            let area = Rect::new([area.min.x, area.min.y], [area.width(), area.height()]);
            self.canvas.draw(Shape::rect(area).color(GOLD.alpha(0.1)).border(1.5, GOLD));
        }
        self.draw_score(battle, size.x)?;
        let map_points = MAP_POINTS.min(0.3 * size.min_element());
        let selected = (!controls.selection.is_empty())
            .then(|| format!("{} selected\n", grouped(controls.selection.len())));
        self.write(
            &(selected.unwrap_or_default() + controls.help),
            14.0,
            vec2(2.0 * MARGIN + map_points, size.y - MARGIN),
            [0.0, 1.0],
        )?;
        self.draw_map(camera, vec2(MARGIN, size.y - MARGIN - map_points), map_points);

        let list = self.list.insert(self.canvas.record(&[&view]));
        Ok(self.renderer.prepare(
            &gpu.device,
            &gpu.queue,
            encoder,
            &self.atlas,
            &[(&view, list)],
        )?)
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> Result<()> {
        Ok(self.renderer.draw(pass, MAIN_VIEW)?)
    }

    fn write(&mut self, words: &str, size: f32, at: Vec2, pivot: [f32; 2]) -> Result<()> {
        let text = self.fonts.layout(&mut self.atlas, words, TextStyle::new(size))?;
        self.canvas.draw(Label::new(&text).at(at).pivot(pivot).thicken(0.35).outline(1.2, INK));
        Ok(())
    }

    fn draw_score(&mut self, battle: &Battle, screen_width: f32) -> Result<()> {
        let top = vec2(screen_width / 2.0, MARGIN);
        let half = (top.x - MARGIN).clamp(100.0, 200.0);
        let inner = half - 16.0;
        let panel = Shape::rect(Rect::new(top - vec2(half, 0.0), [2.0 * half, 62.0])).radius(10.0);
        self.canvas.draw(panel.color(INK.alpha(0.95)).border(1.0, GOLD.alpha(0.5)));
        self.write(
            &format!("{} soldiers", grouped(battle.soldier_count)),
            22.0,
            top + vec2(0.0, 20.0),
            [0.5; 2],
        )?;
        for (fallen, side) in std::iter::zip(battle.losses, [-1.0, 1.0]) {
            self.write(
                &format!("{} fallen", grouped(fallen)),
                13.0,
                top + vec2(inner * side, 23.0),
                [0.5 + 0.5 * side, 0.5],
            )?;
        }
        // The side that has lost fewer has more of the bar.
        let [first, second] = battle.losses.map(|fallen| fallen as f32 + 10.0);
        let [blue, red] =
            TEAM_COLORS.map(|color| color.to_srgb()).map(|[r, g, b]| Rgba::new(r, g, b, 255));
        let bar = Shape::bar(
            Rect::new(top + vec2(-inner, 40.0), [2.0 * inner, 10.0]),
            second / (first + second),
            red,
        );
        self.canvas.draw(bar.color(blue).radius(5.0));
        Ok(())
    }

    fn draw_map(&mut self, camera: &Camera, corner: Vec2, side: f32) {
        let area = Rect::new(corner, [side; 2]);
        self.canvas.set_material(&self.map);
        self.canvas.draw(Sprite::texture([MAP_PX; 2]).at(area.center()).size([side; 2]));
        self.canvas.set_material(None);

        let ahead = (camera.target - camera.eye()).xz() * side / MAP_METERS;
        let eye = area.center() - ahead;
        self.canvas.set_clip(area);
        for angle in [-0.6, 0.6] {
            let edge = Vec2::from_angle(angle).rotate(ahead.normalize_or(Vec2::NEG_Y));
            self.canvas.draw(Shape::line(eye, eye + 2.0 * side * edge, 1.0).color(GOLD.alpha(0.7)));
        }
        self.canvas.draw(Shape::circle(eye, 3.0).color(GOLD));
        self.canvas.set_clip(None);
        self.canvas.draw(Shape::rect(area).color(INK.alpha(0.0)).border(2.0, INK));
    }
}

/// With commas between the thousands.
fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
