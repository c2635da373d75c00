//! Adding, changing and removing maps and fields.

use throng_crowd::Crowd;
use throng_gpu::internal::{Compiler, max_binding_bytes};
use throng_render::Renderer;
use throng_render::internal::max_slots;

use super::Scatter;
use crate::chunks::{Grid, Residency};
use crate::error::{Result, ScatterError, require};
use crate::field::{Field, Output};
use crate::generate::{Generator, Kernels};
use crate::grass::{Blades, OwnShader};
use crate::programs::Shape;
use crate::props::Units;
use crate::{FieldId, Grass, GrassShader, Ground, Layout, Map, MapId, Props, Rules, records};

impl Scatter {
    /// Adds a map for rules and the ground to read.
    pub fn add_map(&mut self, map: Map) -> Result<MapId> {
        self.state.maps.add(&self.device, map)
    }

    /// A map as it is now, to stand other things on.
    pub fn map(&self, map: MapId) -> Result<&Map> {
        Ok(&self.state.maps.get(map)?.map)
    }

    /// Replaces a rectangle of a map's texels, given in rows along X. Only the chunks that read
    /// one of them become dirty.
    pub fn edit_map(
        &mut self,
        map: MapId,
        first_texel: [u32; 2],
        size: [u32; 2],
        values: &[f32],
    ) -> Result<()> {
        self.state.maps.edit(map, first_texel, size, values)?;
        let edited = &self.state.maps.get(map)?.map;
        for Field { rules, grid, residency, .. } in self.state.fields.values_mut() {
            if rules.maps().any(|used| used == map) {
                residency.mark_dirty(|chunk| edited.reads(grid.rect(chunk), first_texel, size));
            }
        }
        Ok(())
    }

    /// Removes a map that nothing reads.
    pub fn remove_map(&mut self, map: MapId) -> Result<()> {
        let of_fields = self.state.fields.values().flat_map(|field| field.rules.maps());
        if of_fields
            .chain(self.state.ground.and_then(|ground| ground.height_map))
            .any(|used| used == map)
        {
            return Err(ScatterError::MapInUse(map));
        }
        self.state.maps.remove(map)
    }

    /// Adds a field of grass, and allocates its pool.
    pub fn add_grass(&mut self, layout: Layout, rules: Rules, grass: Grass) -> Result<FieldId> {
        grass.check()?;
        let max_items =
            max_binding_bytes(&self.device.limits()) / size_of::<records::Item>() as u64;
        self.add_field(layout, rules, max_items, |compiler, grid| {
            Output::Blades(Blades::new(compiler.device(), grass, grid, layout.compaction))
        })
    }

    /// Adds a field of one of the crowd's models, and allocates its pool.
    ///
    /// It follows the model when that is replaced, and shows nothing once it is removed.
    pub fn add_props(
        &mut self,
        crowd: &Crowd,
        layout: Layout,
        rules: Rules,
        props: Props,
    ) -> Result<FieldId> {
        props.check(crowd)?;
        // Half of the renderer's slots stay the crowd's.
        let taken: usize = self.state.external_pools().iter().map(|pool| pool.slot_count).sum();
        let max_items = (max_slots(&self.device.limits()) / 2).saturating_sub(taken as u64);
        self.add_field(layout, rules, max_items, |compiler, grid| {
            Output::Units(Box::new(Units::new(compiler, props, &grid)))
        })
    }

    fn add_field(
        &mut self,
        layout: Layout,
        rules: Rules,
        max_items: u64,
        output: impl FnOnce(&Compiler, Grid) -> Output,
    ) -> Result<FieldId> {
        let (device, state) = (&self.device, &mut self.state);
        rules.check(&state.maps)?;
        let grid = layout.grid(rules.density, max_items)?;
        let kernels = Kernels::new(&state.programs, &rules, layout.compaction)?;
        let field = Field {
            layout,
            grid,
            rules,
            residency: Residency::new(grid.pool_chunks),
            generator: Generator::new(device, &state.programs, &grid, kernels),
            output: output(&state.programs.compiler, grid),
            generated: 0,
            held_back: 0,
        };
        state.added_fields += 1;
        state.fields.insert(FieldId(state.added_fields), field);
        Ok(FieldId(state.added_fields))
    }

    /// Removes a field and frees its pool. Its models are gone from the renderer's next frame on.
    pub fn remove_field(&mut self, field: FieldId) -> Result<()> {
        self.state.heat_map.take_if(|(hot, _)| *hot == field);
        self.state.fields.remove(&field).map(drop).ok_or(ScatterError::StaleField(field))
    }

    /// Every field, in the order that they were added.
    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.state.fields.keys().copied()
    }

    /// A field's rules.
    pub fn rules(&self, field: FieldId) -> Result<&Rules> {
        Ok(&self.field(field)?.rules)
    }

    /// Changes a field's rules, and makes its chunks dirty: if only excluded areas differ, only
    /// those under them.
    pub fn set_rules(&mut self, field: FieldId, rules: Rules) -> Result<()> {
        rules.check(&self.state.maps)?;
        let field = self.state.fields.get_mut(&field).ok_or(ScatterError::StaleField(field))?;
        if rules.wgsl != field.rules.wgsl {
            field.generator.kernels =
                Kernels::new(&self.state.programs, &rules, field.layout.compaction)?;
        }
        let (changed, grid) = (field.rules.differences(&rules), field.grid);
        // A rule's own WGSL may move an item half a chunk.
        let reach = if rules.wgsl.is_some() { 0.5 } else { 1e-3 };
        field.residency.mark_dirty(|chunk| {
            let rect = grid.rect(chunk).grown(reach * grid.side(chunk.level()));
            changed.iter().any(|changed| changed.overlaps(rect))
        });
        field.rules = rules;
        Ok(())
    }

    /// Changes a field's blades and wind. Nothing is generated again.
    pub fn set_grass(&mut self, field: FieldId, grass: Grass) -> Result<()> {
        grass.check()?;
        self.blades_mut(field)?.grass = grass;
        Ok(())
    }

    /// Has a shader colour a field's blades, or with none the built-in look again. It is compiled
    /// now for the renderer's own targets, unless it differs from the last only in its bind group.
    pub fn set_grass_shader(
        &mut self,
        renderer: &Renderer,
        field: FieldId,
        shader: Option<&GrassShader>,
    ) -> Result<()> {
        let old = self.blades_mut(field)?.shader.as_mut();
        if old.zip(shader).is_some_and(|(old, new)| old.rebind(new)) {
            return Ok(());
        }
        let own = shader.cloned().map(OwnShader::new).transpose()?;
        if let Some(own) = &own {
            // The device finds what does not fit the layout or itself.
            let (look, pass) = ((Shape::FlatBlade, Some(own)), renderer.options().into());
            self.state.programs.pipeline(renderer, look, pass, renderer.has_lights())?;
        }
        self.blades_mut(field)?.shader = own.map(Box::new);
        Ok(())
    }

    fn blades_mut(&mut self, field: FieldId) -> Result<&mut Blades> {
        match &mut self.state.fields.get_mut(&field).ok_or(ScatterError::StaleField(field))?.output
        {
            Output::Blades(blades) => Ok(blades),
            Output::Units(_) => {
                Err(ScatterError::InvalidSetting { what: "the field", allowed: "one of grass" })
            }
        }
    }

    /// Draws a ground under the fields, or by default none.
    pub fn set_ground(&mut self, ground: impl Into<Option<Ground>>) -> Result<()> {
        let ground = ground.into();
        ground.map_or(Ok(()), |ground| ground.check(&self.state.maps))?;
        self.state.ground = ground;
        Ok(())
    }

    /// The most chunks that one frame generates, over all fields.
    pub fn budget(&self) -> u32 {
        self.state.budget
    }

    /// Sets that, from 0, which stops all generating, to 4,096. The default is 64.
    pub fn set_budget(&mut self, chunks: u32) -> Result<()> {
        require(chunks <= 4096, "the budget", "at most 4,096 chunks a frame")?;
        self.state.budget = chunks;
        Ok(())
    }

    pub(super) fn field(&self, field: FieldId) -> Result<&Field> {
        self.state.fields.get(&field).ok_or(ScatterError::StaleField(field))
    }
}
