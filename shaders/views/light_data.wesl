// Writing the texture that `public/light_data` reads.

import package::public::light_data::throng_private_texel_at;

@group(0) @binding(0) var light_data: texture_storage_2d<rgba32uint, write>;

fn store_light_texel(address: u32, texel: vec4<u32>) {
    textureStore(light_data, throng_private_texel_at(address), texel);
}
