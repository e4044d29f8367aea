//! A call's keyword arguments.

use mvflow::Size;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The keywords that have not been read yet. `None` stands for the default.
pub struct Options<'py>(pub Bound<'py, PyDict>);

/// A type of option, with what it accepts in Python's words.
pub trait Accepted {
    const ACCEPTED: &'static str;
}

macro_rules! accepted {
    ($($($type:ty),+ => $accepted:literal;)*) => {$($(
        impl Accepted for $type {
            const ACCEPTED: &'static str = $accepted;
        }
    )+)*};
}

accepted! {
    bool => "True or False";
    u32, usize => "a whole number, 0 or more";
    f32 => "a number";
    String => "a string";
    [u16; 2] => "two levels from 0 to 65535";
    Vec<i32> => "a list of whole numbers";
    Sides => "a whole number, 0 or more, or one for x and one for y";
}

#[derive(FromPyObject)]
pub enum Sides {
    Both(u32),
    Each([u32; 2]),
}

impl<'py> Options<'py> {
    pub fn take<T: FromPyObjectOwned<'py> + Accepted>(&self, name: &str) -> PyResult<Option<T>> {
        // Most calls have few keywords, and a lookup would first make a Python string of the name.
        let value = if self.0.is_empty() {
            None
        } else {
            self.0.get_item(name)?
        };
        let Some(value) = value else {
            return Ok(None);
        };
        self.0.del_item(name)?;
        let refusal =
            |_| PyValueError::new_err(format!("{name} is {value:?}, but must be {}", T::ACCEPTED));
        value.extract::<Option<T>>().map_err(refusal)
    }

    pub fn set<T: FromPyObjectOwned<'py> + Accepted>(
        &self,
        name: &str,
        setting: &mut T,
    ) -> PyResult<()> {
        if let Some(value) = self.take(name)? {
            *setting = value;
        }
        Ok(())
    }

    pub fn size(&self, name: &str) -> PyResult<Option<Size>> {
        Ok(self.take(name)?.map(|sides| match sides {
            Sides::Both(side) => Size::new(side, side),
            Sides::Each([width, height]) => Size::new(width, height),
        }))
    }

    /// The value that `choices` list under the option's text.
    pub fn choose<T: Clone>(&self, name: &str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        let Some(text) = self.take::<String>(name)? else {
            return Ok(None);
        };
        let found = choices.iter().find(|(choice, _)| *choice == text);
        found.map(|(_, value)| Some(value.clone())).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(choice, _)| *choice).collect();
            PyValueError::new_err(format!(
                "{name} is {text:?}, but must be one of {}",
                names.join(", ")
            ))
        })
    }

    /// Refuses any keyword that was not read.
    pub fn finish(&self) -> PyResult<()> {
        match self.0.iter().next() {
            Some((name, _)) => Err(PyTypeError::new_err(format!(
                "got an unexpected keyword argument {name:?}"
            ))),
            None => Ok(()),
        }
    }
}
