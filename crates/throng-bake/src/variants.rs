//! Skins in the source, where they are called variants, as glTF does: its skins are skeletons.

use std::borrow::Cow;
use std::collections::HashMap;

use throng_asset::data::{AlphaMode, DEFAULT_SKIN, Facing, MAX_SKINS};

use crate::source::{Material, Primitive, Source};

impl Source {
    /// Gives each material its variants, from those that its primitives name. Where they disagree,
    /// they get copies of it.
    pub fn gather_variants(&mut self) {
        let is_plain = |source: &Self, variant: usize| {
            let mut primitives = source.meshes.iter().flat_map(|mesh| &mesh.primitives);
            primitives
                .all(|own| own.variants.get(variant).is_none_or(|it| it.material == own.material))
        };
        // Exporters list the model's own look among the variants.
        if let Some(own) = (0..self.variants.len()).find(|&variant| is_plain(self, variant)) {
            self.own_variant = Some(self.variants.remove(own));
            self.primitives_mut()
                .filter(|it| own < it.variants.len())
                .for_each(|it| _ = it.variants.remove(own));
        }
        if self.variants.len() >= MAX_SKINS {
            self.warnings.push(format!(
                "a model has at most {MAX_SKINS} skins, so those from {:?} on are not baked",
                self.variants[MAX_SKINS - 1]
            ));
            self.variants.truncate(MAX_SKINS - 1);
        }
        if self.own_variant.is_none() && self.variants.iter().any(|name| name == DEFAULT_SKIN) {
            self.own_variant = Some("original".into());
        }

        let (count, given) = (self.variants.len(), self.materials.clone());
        let mut copies: HashMap<(usize, Vec<usize>), usize> = HashMap::new();
        for primitive in
            self.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives).filter(|_| count > 0)
        {
            let own = primitive.material;
            let named =
                (0..count).map(|at| primitive.variants.get(at).map_or(own, |it| it.material));
            primitive.material =
                *copies.entry((own, named.collect())).or_insert_with_key(|(_, named)| {
                    let variants = named.iter().map(|&other| given[other].clone()).collect();
                    self.materials.push(Material { variants, ..given[own].clone() });
                    self.materials.len() - 1
                });
        }
        for material in &mut self.materials {
            let plain = Material { variants: Vec::new(), ..material.clone() };
            material.variants.resize(count, plain);
        }
    }

    /// Adds a variant that looks as the model's own does.
    pub fn add_variant(&mut self, name: &str) {
        self.variants.push(name.into());
        for material in &mut self.materials {
            material.variants.push(Material { variants: Vec::new(), ..material.clone() });
        }
        let count = self.variants.len();
        self.primitives_mut().for_each(|primitive| primitive.variants.truncate(count - 1));
    }

    /// Has one pipeline draw a material in all its variants, since skins share their draws.
    pub fn unify_variants(&mut self) {
        for material in &mut self.materials {
            let facings = material.variants.iter().map(|variant| variant.data.facing());
            let widest = facings.fold(material.data.facing(), Facing::max);
            let variants = material.variants.iter_mut().map(|variant| &mut variant.data);
            for data in variants.chain([&mut material.data]).filter(|it| it.facing() != widest) {
                match widest {
                    Facing::Cutout => data.alpha_mode = AlphaMode::Mask(0.0),
                    _ => data.double_sided = true,
                }
            }
        }
    }

    /// Exchanges the model's own materials for a variant's, or back.
    pub fn swap_variant(&mut self, variant: usize) {
        for material in &mut self.materials {
            let mut variants = std::mem::take(&mut material.variants);
            std::mem::swap(material, &mut variants[variant]);
            material.variants = variants;
        }
        for primitive in self.primitives_mut() {
            if let Some(own) = primitive.variants.get_mut(variant) {
                std::mem::swap(&mut primitive.other_uvs, &mut own.other_uvs);
            }
        }
    }

    pub fn primitives_mut(&mut self) -> impl Iterator<Item = &mut Primitive> {
        self.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives)
    }
}

impl Primitive {
    /// With the texture coordinates that a variant's maps read.
    pub fn in_variant(&self, variant: usize) -> Cow<'_, Self> {
        match self.variants.get(variant).filter(|own| own.other_uvs != self.other_uvs) {
            Some(own) => Cow::Owned(Self { other_uvs: own.other_uvs.clone(), ..self.clone() }),
            None => Cow::Borrowed(self),
        }
    }
}
