//! Whatever the hardware lacks is refused by name. These need no OpenCL.

use mvflow_core::Error;
use mvflow_core::search::{CostTable, Metric, Partitions, Shape, VectorCost};

use super::*;
use crate::config::Config;

fn assert_refused(interface: Interface, name: &str, change: impl Fn(&mut SearchSettings)) {
    let mut settings = SearchSettings::portable();
    change(&mut settings);
    settings.validate().unwrap();
    match Config::new(&settings, interface) {
        Err(Error::Unsupported { what, .. }) => assert!(what.contains(name), "{what}"),
        other => panic!("{settings:?} gave {other:?}"),
    }
}

#[test]
fn both_interfaces_refuse_other_methods_lambdas_and_narrow_windows() {
    for interface in [Interface::DeviceSide, Interface::BuiltIn] {
        assert_refused(interface, "Diamond", |s| *s = SearchSettings::prediction());
        assert_refused(interface, "Motion", |s| *s = SearchSettings::motion());
        assert_refused(interface, "Lambda(4)", |s| s.cost = VectorCost::Lambda(4));
        let narrow = SearchSettings::exhaustive(SearchWindow::new(-8..=8, -1..=1));
        assert_refused(interface, "-1..=1", |s| *s = narrow.clone());
    }
}

#[test]
fn both_interfaces_refuse_large_blocks_satd_overhangs_and_reported_costs() {
    for interface in [Interface::DeviceSide, Interface::BuiltIn] {
        assert_refused(interface, "32x32", |s| s.block = BlockSize::B32);
        assert_refused(interface, "64x64", |s| s.block = BlockSize::B64);
        assert_refused(interface, "Satd", |s| s.metric = Metric::Satd);
        assert_refused(interface, "max_overhang", |s| s.max_overhang = Some(16));
        assert_refused(interface, "report_costs", |s| s.report_costs = true);
    }
}

#[test]
fn the_built_in_kernel_refuses_partitions_and_costs() {
    let table = VectorCost::Table(CostTable::new([1; 8]));
    assert_refused(Interface::BuiltIn, "vector cost", |s| s.cost = table);
    assert_refused(Interface::BuiltIn, "partitions", |s| {
        s.partitions = Some(Partitions::default());
    });
}

#[test]
fn costs_that_the_hardware_cannot_hold_are_refused() {
    let mut far = CostTable::new([1; 8]);
    far.centre = MotionVector::new(0, i16::MIN);
    for (name, table) in [
        ("cost of 17", CostTable::new([17; 8])),
        ("cost of 1024", CostTable::new([1024; 8])),
        ("centred on (0, -8192)", far),
    ] {
        assert_refused(Interface::DeviceSide, name, |s| {
            s.cost = VectorCost::Table(table)
        });
    }
    for (name, shape, penalty) in [
        ("penalty of 33", Shape::S16x16, 33),
        ("penalty of 1024", Shape::S4x4, 1024),
        ("16x8 and 8x16", Shape::S16x8, 1),
        ("8x4 and 4x8", Shape::S4x8, 1),
    ] {
        let partitions = Partitions::default().with_penalty(shape, penalty);
        assert_refused(Interface::DeviceSide, name, |s| {
            s.partitions = Some(partitions)
        });
    }
}

#[test]
fn partitions_need_a_window_of_one_pass() {
    assert_refused(Interface::DeviceSide, "partitions in the window", |s| {
        *s = SearchSettings::exhaustive(SearchWindow::new(-16..=16, -12..=12));
        s.partitions = Some(Partitions::default());
    });
}
