// naga's MSL declares `word` twice here. Once a newer naga does not, wgsl/common/packed_dot.wgsl can go.

@group(0) @binding(0) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(1)
fn main() {
    let word = words[0];
    words[0] = dot4U8Packed(word, words[1]) + dot4U8Packed(word, words[2]);
}
