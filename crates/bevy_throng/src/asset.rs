//! Models as assets.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use throng::Model;

/// A baked character or prop.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct UnitModel(pub Model);

/// How a source is baked, on top of its recipe. A `.throng` file ignores them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct UnitModelSettings {
    /// Nodes to make sockets of.
    pub sockets: Vec<String>,
    /// Lets a source refer to assets outside its own folder.
    pub allow_outside_files: bool,
}

/// Loads `.throng` files. With the feature `bake`, it also bakes any source or recipe that is loaded
/// as a [`UnitModel`], and leaves other loads of those files to Bevy.
#[derive(TypePath)]
pub struct UnitModelLoader {
    #[cfg(feature = "bake")]
    server: AssetServer,
}

impl FromWorld for UnitModelLoader {
    fn from_world(_world: &mut World) -> Self {
        Self {
            #[cfg(feature = "bake")]
            server: _world.resource::<AssetServer>().clone(),
        }
    }
}

impl AssetLoader for UnitModelLoader {
    type Asset = UnitModel;
    type Settings = UnitModelSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _settings: &UnitModelSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<UnitModel> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        // A processed source keeps its name.
        let extension = context.path().path().extension().unwrap_or_default();
        if bytes.starts_with(b"THRONG") || extension.eq_ignore_ascii_case("throng") {
            return Ok(UnitModel(Model::from_bytes(&bytes)?));
        }
        #[cfg(feature = "bake")]
        return crate::bake::bake(bytes, _settings, context, &self.server).await.map(UnitModel);
        #[cfg(not(feature = "bake"))]
        Err("it is not a baked model; run `throng bake` on it, or turn on the feature `bake`"
            .into())
    }

    fn extensions(&self) -> &[&str] {
        &["throng"]
    }
}
