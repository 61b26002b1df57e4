// Notes whether two buffers of one length differ anywhere, so that neither has to be read back.
@group(0) @binding(0) var<storage, read> first: array<u32>;
@group(0) @binding(1) var<storage, read> second: array<u32>;
@group(0) @binding(2) var<storage, read_write> differs: atomic<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var word = id.x; word < arrayLength(&first); word += 64u * groups.x) {
        if first[word] != second[word] {
            atomicStore(&differs, 1u);
            return;
        }
    }
}
