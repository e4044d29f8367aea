// The orthonormal cosine transform of eight values. Its frequencies are in the order 0 2 4 6, 1 3 5 7.

struct Eight {
    low: vec4<i32>,
    high: vec4<i32>,
}

// The first halves of the basis's rows. The second halves mirror them, negated for odd frequencies.
const ROW_0 = vec4<i32>(vec4(C4, C4, C4, C4));
const ROW_2 = vec4<i32>(vec4(C2, C6, C6, C2)) * vec4(1, 1, -1, -1);
const ROW_4 = vec4<i32>(vec4(C4, C4, C4, C4)) * vec4(1, -1, -1, 1);
const ROW_6 = vec4<i32>(vec4(C6, C2, C2, C6)) * vec4(1, -1, 1, -1);
const ROW_1 = vec4<i32>(vec4(C1, C3, C5, C7));
const ROW_3 = vec4<i32>(vec4(C3, C7, C1, C5)) * vec4(1, -1, -1, -1);
const ROW_5 = vec4<i32>(vec4(C5, C1, C7, C3)) * vec4(1, -1, 1, 1);
const ROW_7 = vec4<i32>(vec4(C7, C5, C3, C1)) * vec4(1, -1, 1, -1);

fn unscale(sums: vec4<i32>) -> vec4<i32> {
    return (sums + (1i << (BASIS_BITS - 1u))) >> vec4(BASIS_BITS);
}

fn to_frequencies(values: Eight) -> Eight {
    let even = values.low + values.high.wzyx;
    let odd = values.low - values.high.wzyx;
    return Eight(
        unscale(vec4(dot(even, ROW_0), dot(even, ROW_2), dot(even, ROW_4), dot(even, ROW_6))),
        unscale(vec4(dot(odd, ROW_1), dot(odd, ROW_3), dot(odd, ROW_5), dot(odd, ROW_7))),
    );
}

fn from_frequencies(c: Eight) -> Eight {
    let even = ROW_0 * c.low.x + ROW_2 * c.low.y + ROW_4 * c.low.z + ROW_6 * c.low.w;
    let odd = ROW_1 * c.high.x + ROW_3 * c.high.y + ROW_5 * c.high.z + ROW_7 * c.high.w;
    return Eight(unscale(even + odd), unscale(even - odd).wzyx);
}
