// Scatters single records into a buffer. One copy command for each would cost far more.

struct Patches {
    record_count: u32,
    record_words: u32,
    // Each record's words, after its index.
    words: array<u32>,
}

@group(0) @binding(0) var<storage, read> patches: Patches;
@group(0) @binding(1) var<storage, read_write> patched: array<u32>;

@compute @workgroup_size(64)
fn apply_patches(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < patches.record_count {
        let source = id.x * (patches.record_words + 1u);
        let destination = patches.words[source] * patches.record_words;
        for (var i = 0u; i < patches.record_words; i++) {
            patched[destination + i] = patches.words[source + 1u + i];
        }
    }
}
