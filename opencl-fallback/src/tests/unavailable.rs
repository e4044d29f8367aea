//! Each missing piece of an installation gives its own error.

use mvflow_core::{Backend, Error};

use crate::{Vme, devices};

fn assert_unavailable(expected: &[&str]) {
    assert_eq!(devices(), []);
    let error = Vme::open().unwrap_err();
    let Error::Unavailable { backend, reason } = &error else {
        panic!("{error:?}");
    };
    assert_eq!(*backend, Backend::Vme);
    assert!(expected.iter().all(|part| reason.contains(part)), "{error}");
}

#[test]
fn whatever_is_installed_opening_agrees_with_the_list() {
    match Vme::open() {
        Ok(vme) => assert_eq!(devices().first(), Some(&vme.info)),
        Err(_) => assert_unavailable(&["OpenCL"]),
    }
}

#[test]
#[ignore = "needs the OpenCL loader hidden: run scripts/check-vme.sh"]
fn without_a_loader() {
    assert_unavailable(&["loader could not be opened", "libOpenCL"]);
}

#[test]
#[ignore = "needs a loader without drivers: run scripts/check-vme.sh"]
fn without_a_platform() {
    assert_unavailable(&["no platform"]);
}

#[test]
#[ignore = "needs Intel's driver in capture mode: run scripts/check-vme.sh"]
fn on_tiger_lake() {
    assert_unavailable(&["no OpenCL device has VME", "(found Intel"]);
}
