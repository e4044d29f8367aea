//! Vector costs and shape penalties in the hardware's format.
//!
//! A value that the format cannot hold exactly is refused, since rounding it would search with
//! another cost than the one asked for.

use mvflow_core::Result;
use mvflow_core::search::{MotionVector, Partitions, Shape, VectorCost};

use crate::error::unsupported;

/// The largest penalties of a whole macroblock and of one quadrant.
const MAX_MACROBLOCK_PENALTY: u32 = (1 << 12) - 1;
const MAX_QUADRANT_PENALTY: u32 = (1 << 10) - 1;
/// Intel states no limit for a vector's cost; its own tables stay within the narrower of the two.
const MAX_VECTOR_COST: u32 = MAX_QUADRANT_PENALTY;
/// How far the cost's centre may be, in quarter pixels. A pass may add one row to it.
const MAX_CENTRE: [u16; 2] = [2047 * 4, 510 * 4];

/// Intel's U4U4: the byte b stands for `(b & 15) << (b >> 4)`.
fn u4u4(what: &str, value: u32, most: u32) -> Result<u8> {
    let shift = (u32::BITS - value.leading_zeros()).saturating_sub(4);
    let mantissa = value >> shift;
    if value <= most && mantissa << shift == value {
        return Ok((shift << 4 | mantissa) as u8);
    }
    Err(unsupported(format!(
        "{what} of {value}: it must be at most {most}, and 0 to 15 times a power of two"
    )))
}

/// A cost by distance from a centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PackedTable {
    /// Eight U4U4 bytes, the nearest distance lowest.
    pub costs: u64,
    pub centre: MotionVector,
    /// The unit of distance, as a shift of quarter pixels.
    pub precision: u32,
}

impl PackedTable {
    /// `None` if vectors cost nothing.
    pub fn new(cost: &VectorCost) -> Result<Option<Self>> {
        let table = match cost {
            &VectorCost::NONE => return Ok(None),
            VectorCost::Table(table) => table,
            other => {
                return Err(unsupported(format!(
                    "the vector cost {other:?}: use none, or a table"
                )));
            }
        };
        let MotionVector { x, y } = table.centre;
        if x.unsigned_abs() > MAX_CENTRE[0] || y.unsigned_abs() > MAX_CENTRE[1] {
            let ([x, y], [across, down]) = (table.centre.to_pixels(), MAX_CENTRE.map(|n| n / 4));
            return Err(unsupported(format!(
                "a cost centred on ({x}, {y}): it must be within {across} pixels across and \
                 {down} down"
            )));
        }
        let mut bytes = [0; 8];
        for (byte, cost) in bytes.iter_mut().zip(table.costs) {
            *byte = u4u4("a table's cost", cost.into(), MAX_VECTOR_COST)?;
        }
        Ok(Some(Self {
            costs: u64::from_le_bytes(bytes),
            centre: table.centre,
            precision: table.precision.shift(),
        }))
    }
}

/// Which shapes a macroblock may take, and at what price.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackedShapes {
    /// Bit n forbids the shape numbered n.
    pub forbidden: u32,
    /// A U4U4 byte for each of `PENALTY_BYTES`.
    pub penalties: u64,
}

/// The shapes that each byte of the penalties serves, the lowest first, and its largest value.
const PENALTY_BYTES: [(&[Shape], u32); 5] = [
    (&[Shape::S16x8, Shape::S8x16], MAX_MACROBLOCK_PENALTY),
    (&[Shape::S8x8], MAX_QUADRANT_PENALTY),
    (&[Shape::S8x4, Shape::S4x8], MAX_QUADRANT_PENALTY),
    (&[Shape::S4x4], MAX_QUADRANT_PENALTY),
    (&[Shape::S16x16], MAX_MACROBLOCK_PENALTY),
];

impl PackedShapes {
    pub fn new(partitions: &Partitions) -> Result<Self> {
        let mut bytes = [0; 8];
        for (byte, (shapes, most)) in bytes.iter_mut().zip(PENALTY_BYTES) {
            let mut penalties = shapes.iter().filter_map(|&shape| partitions.penalty(shape));
            let penalty = penalties.next().unwrap_or(0);
            if let Some(other) = penalties.find(|&other| other != penalty) {
                return Err(unsupported(format!(
                    "unequal penalties, {penalty} and {other}, for the shapes {} and {}",
                    shapes[0].size(),
                    shapes[1].size()
                )));
            }
            *byte = u4u4("a shape's penalty", penalty, most)?;
        }
        let forbidden = (Shape::ALL.iter()).filter(|&&shape| partitions.penalty(shape).is_none());
        Ok(Self {
            forbidden: forbidden.map(|&shape| 1 << shape as u32).sum(),
            penalties: u64::from_le_bytes(bytes),
        })
    }
}

#[cfg(test)]
mod tests {
    use cl3::ext::*;
    use mvflow_core::search::CostTable;

    use super::*;

    #[test]
    fn exactly_the_values_that_a_byte_can_hold_are_encoded() {
        let decode = |byte: u8| u32::from(byte & 15) << (byte >> 4);
        for value in 0..=4095 {
            let exists = (0..=255).any(|byte| decode(byte) == value);
            let encoded = u4u4("a cost", value, 4095).ok();
            assert_eq!(encoded.map(decode), exists.then_some(value));
        }
    }

    #[test]
    fn intels_high_penalty_table_packs_to_its_published_bytes() {
        let table = CostTable::new([26, 104, 128, 224, 256, 288, 352, 384]);
        let packed = PackedTable::new(&VectorCost::Table(table)).unwrap();
        assert_eq!(packed.unwrap().costs, 0x5C5B_5958_4E48_3D1D);
    }

    #[test]
    fn masks_equal_intels_constants() {
        let masks = [
            CL_AVC_ME_PARTITION_MASK_16x16_INTEL,
            CL_AVC_ME_PARTITION_MASK_16x8_INTEL,
            CL_AVC_ME_PARTITION_MASK_8x16_INTEL,
            CL_AVC_ME_PARTITION_MASK_8x8_INTEL,
            CL_AVC_ME_PARTITION_MASK_8x4_INTEL,
            CL_AVC_ME_PARTITION_MASK_4x8_INTEL,
            CL_AVC_ME_PARTITION_MASK_4x4_INTEL,
        ];
        for (&shape, mask) in Shape::ALL.iter().zip(masks) {
            let packed = PackedShapes::new(&Partitions::only(&[shape])).unwrap();
            assert_eq!(packed.forbidden, mask);
        }
    }

    #[test]
    fn penalties_go_to_their_own_bytes() {
        let partitions = (Shape::ALL.iter().zip([5, 1, 1, 2, 3, 3, 4]))
            .fold(Partitions::default(), |all, (&shape, penalty)| {
                all.with_penalty(shape, penalty)
            });
        let packed = PackedShapes::new(&partitions).unwrap();
        assert_eq!((packed.forbidden, packed.penalties), (0, 0x05_0403_0201));
    }
}
