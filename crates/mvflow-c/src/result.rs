//! Reading results.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use mvflow::{Error, Result};
use mvflow_values::{Elements, Value};

use crate::status::{MvflowStatus, free, guarded, required, text};

/// What a job found: numbers and arrays, by name.
pub struct MvflowResult(pub(crate) Value);

/// The type of an array's elements.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub enum MvflowType {
    /// uint8_t; also flags, as 0 or 1.
    U8 = 0,
    /// uint16_t.
    U16 = 1,
    /// int32_t.
    I32 = 2,
    /// uint32_t.
    U32 = 3,
    /// uint64_t.
    U64 = 4,
    /// float.
    F32 = 5,
    /// double.
    F64 = 6,
}

/// The values of a `status` array.
#[repr(C)]
pub enum MvflowPointStatus {
    /// It was followed.
    Tracked = 0,
    /// It starts or ends outside the frame.
    OutOfFrame = 1,
    /// Its window is flat, or holds only a straight edge.
    Textureless = 2,
    /// Tracked back again, it did not return.
    Inconsistent = 3,
    /// You removed it.
    Removed = 4,
    /// It is where the mask is 0, or within the margin.
    Masked = 5,
    /// It came too near an older point.
    Crowded = 6,
}

/// An array in a result, which lives as long as that.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct MvflowArray {
    /// Its elements, without padding.
    pub data: *const c_void,
    /// Its axes, outermost first, and 1 for those that it lacks.
    pub shape: [usize; 3],
}

unsafe fn find(result: Option<&MvflowResult>, path: *const c_char) -> Result<(&Value, String)> {
    // SAFETY: the header's contract.
    let path = required("the path", unsafe { text(path) })?;
    let part = required("the result", result)?.0.find(&path);
    let path = format!("{path:?}");
    match part {
        None | Some(Value::None) => Err(Error::invalid(
            "the path",
            path,
            "that of a part which this result has",
        )),
        Some(part) => Ok((part, path)),
    }
}

/// 1 if the result has a part at `path`, else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_result_has(
    result: Option<&MvflowResult>,
    path: *const c_char,
) -> u32 {
    // SAFETY: the header's contract.
    unsafe { find(result, path) }.is_ok().into()
}

/// The number at `path`, such as "cut" or "references/0/total". For a list, that is its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_result_number(
    result: Option<&MvflowResult>,
    path: *const c_char,
    number: Option<&mut MaybeUninit<f64>>,
) -> MvflowStatus {
    guarded(|| {
        // SAFETY: the header's contract.
        let found = match unsafe { find(result, path) }? {
            (Value::Flag(flag), _) => f64::from(*flag),
            (Value::Whole(whole), _) => *whole as f64,
            (Value::Real(real), _) => *real,
            (Value::List(items), _) => items.len() as f64,
            (_, path) => {
                return Err(Error::invalid(
                    "the path",
                    path,
                    "that of a number or a list",
                ));
            }
        };
        required("the place for the number", number)?.write(found);
        Ok(())
    })
}

/// The array at `path`, such as "xy" or "planes/0", whose elements must be of the MvflowType `type`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_result_array(
    result: Option<&MvflowResult>,
    path: *const c_char,
    r#type: u32,
    array: Option<&mut MaybeUninit<MvflowArray>>,
) -> MvflowStatus {
    guarded(|| {
        // SAFETY: the header's contract.
        let (part, path) = unsafe { find(result, path) }?;
        let Value::Array(axes, elements) = part else {
            return Err(Error::invalid("the path", path, "that of an array"));
        };
        let (found, data) = match elements {
            Elements::Bool(all) => (MvflowType::U8, all.as_ptr().cast()),
            Elements::U8(all) => (MvflowType::U8, all.as_ptr().cast()),
            Elements::U16(all) => (MvflowType::U16, all.as_ptr().cast()),
            Elements::I32(all) => (MvflowType::I32, all.as_ptr().cast()),
            Elements::U32(all) => (MvflowType::U32, all.as_ptr().cast()),
            Elements::U64(all) => (MvflowType::U64, all.as_ptr().cast()),
            Elements::F32(all) => (MvflowType::F32, all.as_ptr().cast()),
            Elements::F64(all) => (MvflowType::F64, all.as_ptr().cast()),
        };
        if found as u32 != r#type {
            return Err(Error::invalid(
                "the type",
                r#type,
                format!("MVFLOW_TYPE_{found:?} for {path}"),
            ));
        }
        let shape = std::array::from_fn(|axis| axes.get(axis).copied().unwrap_or(1));
        required("the place for the array", array)?.write(MvflowArray { data, shape });
        Ok(())
    })
}

/// Its arrays go with it.
#[unsafe(no_mangle)]
pub extern "C" fn mvflow_result_free(result: Option<Box<MvflowResult>>) {
    free(result);
}
