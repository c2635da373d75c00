//! The sprites panel: batches and why each broke, and the atlas's pages.

use egui::{ColorImage, ScrollArea, TextureHandle, TextureOptions, Ui};
use throng_sprite::{Atlas, DrawList, PageUsage, SpriteStats};

use crate::widgets::{BLUE, bar, count, row, section, warning};

/// A list that breaks at every quad would have more rows than can be laid out in a frame.
const MAX_BATCH_ROWS: usize = 100;
const PICTURE_SIDE_PX: usize = 512;

#[derive(Default)]
pub struct SpritePanel {
    /// The page on show, and how full it was when its picture was taken.
    picture: Option<(usize, PageUsage, TextureHandle)>,
}

impl SpritePanel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        stats: &SpriteStats,
        atlas: &Atlas,
        lists: &[(&str, &DrawList)],
    ) {
        row(ui, "Quads", &count(stats.quads));
        row(ui, "Visible quads", &count(stats.visible_quads));
        if stats.stale_quads > 0 {
            warning(ui, format!("{} quads have lost their image", count(stats.stale_quads)));
        }
        section(ui, "Batches", &count(stats.draws), true, |ui| {
            ScrollArea::vertical().max_height(160.0).show(ui, |ui| {
                for (name, list) in lists {
                    show_batches(ui, name, list, atlas);
                }
            });
        });
        section(ui, "Atlas pages", &count(atlas.page_count()), false, |ui| {
            ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                for (page, usage) in atlas.usage().into_iter().enumerate() {
                    self.show_page(ui, atlas, page, usage);
                }
            });
        });
    }

    fn show_page(&mut self, ui: &mut Ui, atlas: &Atlas, page: usize, usage: PageUsage) {
        let contents = format!("{} images, {} glyphs", count(usage.images), count(usage.glyphs));
        bar(ui, &contents, &format!("{:.0}% full", 100.0 * usage.reserved), usage.reserved, BLUE);
        let shown = self.picture.as_ref().filter(|picture| picture.0 == page);
        let (mut wanted, is_fresh) = (shown.is_some(), shown.is_some_and(|old| old.1 == usage));
        if ui.checkbox(&mut wanted, format!("Show page {page}")).changed() && !wanted {
            self.picture = None;
        }
        if wanted && !is_fresh {
            self.picture = small_picture(atlas, page).map(|image| {
                (page, usage, ui.ctx().load_texture("atlas page", image, TextureOptions::LINEAR))
            });
        }
        if let Some((.., texture)) = self.picture.as_ref().filter(|_| wanted) {
            let image = egui::Image::new((texture.id(), egui::Vec2::splat(ui.available_width())));
            ui.add(image.bg_fill(ui.visuals().extreme_bg_color).alt_text(format!("Page {page}")));
        }
    }
}

fn show_batches(ui: &mut Ui, name: &str, list: &DrawList, atlas: &Atlas) {
    let batches = list.batches();
    for (index, batch) in batches.iter().enumerate().take(MAX_BATCH_ROWS) {
        row(ui, &format!("Quads in {name} batch {index}"), &count(batch.quad_count()));
        if let Some(reason) = batch.broken_by() {
            ui.small(reason.explain(atlas));
        }
    }
    if batches.len() > MAX_BATCH_ROWS {
        ui.weak(format!("and {} more", count(batches.len() - MAX_BATCH_ROWS)));
    }
    let overlap = list.overlap_stats();
    if overlap.bodies > 0 {
        row(ui, "Overlapping pairs", &count(overlap.pairs_overlapping));
        row(ui, "Cycles broken", &count(overlap.cycles));
        row(ui, "Piles", &count(overlap.piles));
    }
}

/// A page may be larger than egui's textures can be.
fn small_picture(atlas: &Atlas, page: usize) -> Option<ColorImage> {
    let bitmap = atlas.page_picture(page).ok()?;
    let side = bitmap.size()[0] as usize;
    let step = side.div_ceil(PICTURE_SIDE_PX);
    let rows = bitmap.bytes().as_chunks::<4>().0.chunks(side).step_by(step);
    let rgba: Vec<u8> = rows.flat_map(|row| row.iter().step_by(step)).flatten().copied().collect();
    Some(ColorImage::from_rgba_unmultiplied([side.div_ceil(step); 2], &rgba))
}
