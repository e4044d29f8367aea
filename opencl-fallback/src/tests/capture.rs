//! Intel's real driver accepts our calls. In capture mode it checks and records them, but runs no
//! kernel, so values are not looked at here.

use mvflow_core::DeviceKind;
use mvflow_core::search::{CostTable, Partitions, VectorCost};

use super::*;

#[test]
#[ignore = "needs Intel's driver in capture mode: run scripts/check-vme.sh"]
fn the_driver_accepts_every_setting_on_both_interfaces() {
    let opened = each_interface();
    let interfaces: Vec<_> = opened.iter().map(|vme| vme.interface).collect();
    assert_eq!(interfaces, [Interface::DeviceSide, Interface::BuiltIn]);
    let frame = noise(Size::new(71, 41), 1);
    for vme in &opened {
        assert_eq!(vme.info.kind, DeviceKind::Gpu);
        for window in INTEL_WINDOWS {
            for (block, subpel) in BLOCKS.into_iter().zip(SUBPELS) {
                for metric in METRICS {
                    let mut settings = settings(window, block, subpel);
                    settings.metric = metric;
                    let field = search(vme, [&frame; 2], &settings, None);
                    assert_eq!(field.grid(), frame.size().cells(block.side()));
                }
            }
        }
        for size in [Size::new(1, 1), Size::new(1920, 1080)] {
            let settings = SearchSettings::portable();
            let odd_row = vec![MotionVector::new(-8, 4); settings.predictor_grid(size).area()];
            let field = search(vme, [&noise(size, 2); 2], &settings, Some(&odd_row));
            assert_eq!(field.frame_size(), size);
        }
    }

    let mut everything = SearchSettings::portable();
    everything.partitions = Some(Partitions::default());
    everything.cost = VectorCost::Table(CostTable::new([1, 4, 5, 9, 10, 12, 14, 15]));
    let preferred = Vme::open().unwrap();
    assert!(
        search(&preferred, [&frame; 2], &everything, None)
            .shapes()
            .is_some()
    );
}
