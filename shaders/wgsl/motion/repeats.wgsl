// Keeps a tile's pattern as a repeat if its shortest match is as good as the vectors found so far.
// A thread takes one of the tile's samples.

@group(0) @binding(4) var<storage, read> patterns: array<vec2<u32>>;

// How many more bits differ at the shortest match than at the field's vectors, over the samples
// where those are another match; and how many such samples there are.
var<workgroup> excess: atomic<i32>;
var<workgroup> disputed: atomic<u32>;

fn sample_cost(ours: u32, there: vec2<i32>) -> i32 {
    if !is_inside(there, params.codes.size) {
        return i32(OUTSIDE_COST / TILE_SAMPLES);
    }
    return i32(countOneBits(ours ^ load_run(params.codes, 1u, there).x));
}

@compute @workgroup_size(TILE_SAMPLES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let pattern = patterns[tile_index(group.xy)];
    if thread == 0u {
        atomicStore(&excess, 0);
        atomicStore(&disputed, 0u);
    }
    workgroupBarrier();

    if pattern.x != 0u {
        let region = region_of(group.xy);
        let pixel = region.corner + vec2<i32>(sample_offset(thread, region.extent));
        let ours = sample_at(pixel);
        let present = vector_at(0u, pixel >> vec2(params.cell_shift));
        let shortest = unpack_bytes(pattern.x).xy;
        if city_length(present - shortest) > SAME_MATCH {
            atomicAdd(&excess, sample_cost(ours, pixel + shortest) - sample_cost(ours, pixel + present));
            atomicAdd(&disputed, 1u);
        }
    }
    workgroupBarrier();

    if thread == 0u {
        let weight = max(atomicLoad(&disputed), TILE_SAMPLES / 4u);
        let is_as_good = atomicLoad(&excess) * i32(TILE_SAMPLES) <= i32(weight * pattern.y);
        fields[params.repeats[0].first_word + tile_index(group.xy)] = select(0u, pattern.x, is_as_good);
    }
}
