// A thread keeps more values than an AMD GPU has registers.

@group(0) @binding(0) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32) {
    var kept: array<u32, 400>;
    for (var i = 0u; i < words[0]; i++) {
        kept[words[i + thread]] += i;
    }
    words[thread] = kept[words[thread]];
}
