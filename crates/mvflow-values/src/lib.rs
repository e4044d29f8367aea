//! mvflow's results as trees of named numbers and arrays, which its Python and C bindings hand out.
//!
//! So both have the same names, shapes and types, which docs/results.md lists, and a new result is
//! described once.

mod results;
mod stream;

pub use results::{IntoValue, levels, planes, points};
pub use stream::ValueStream;

use mvflow::Size;

/// A result, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// What this result lacks.
    None,
    /// Yes or no.
    Flag(bool),
    /// A count, a number or a distance.
    Whole(i64),
    /// A measurement.
    Real(f64),
    /// Its shape, outermost axis first, and its elements without padding.
    Array(Vec<usize>, Elements),
    /// Parts of one kind.
    List(Vec<Value>),
    /// The name of its kind, and its parts by their names.
    Record(&'static str, Vec<(&'static str, Value)>),
}

macro_rules! elements {
    ($($variant:ident($type:ty)),*) => {
        /// The elements of an array.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Elements {
            $(#[doc = concat!("Of `", stringify!($type), "`.")] $variant(Vec<$type>),)*
        }

        $(impl From<Vec<$type>> for Elements {
            fn from(elements: Vec<$type>) -> Self {
                Self::$variant(elements)
            }
        })*
    };
}

elements!(
    Bool(bool),
    U8(u8),
    U16(u16),
    I32(i32),
    U32(u32),
    U64(u64),
    F32(f32),
    F64(f64)
);

impl Value {
    /// An array whose shape is `outer` and then `inner`.
    fn array<T>(outer: &[usize], inner: &[usize], elements: impl IntoIterator<Item = T>) -> Self
    where
        Vec<T>: Into<Elements>,
    {
        Self::Array([outer, inner].concat(), Vec::from_iter(elements).into())
    }

    /// An array with a value of `shape` for each place of `grid`.
    fn grid<T>(grid: Size, shape: &[usize], elements: impl IntoIterator<Item = T>) -> Self
    where
        Vec<T>: Into<Elements>,
    {
        Self::array(
            &[grid.height as usize, grid.width as usize],
            shape,
            elements,
        )
    }

    /// The part at `path`: names and list indices between slashes. An empty path is the whole.
    pub fn find(&self, path: &str) -> Option<&Self> {
        path.split_terminator('/')
            .try_fold(self, |value, step| match value {
                Self::List(items) => items.get(step.parse::<usize>().ok()?),
                Self::Record(_, parts) => {
                    (parts.iter()).find_map(|(name, part)| (*name == step).then_some(part))
                }
                _ => None,
            })
    }
}
