//! `mvflow devices`.

use anyhow::Result;
use mvflow::{Backend, DeviceKind};

use crate::args::open_device;
use crate::output::print;

pub fn run() -> Result<()> {
    print(format_args!("{:9}{:10}DEVICE\n", "BACKEND", "KIND"))?;
    for device in mvflow::devices() {
        let kind = match device.kind {
            DeviceKind::Gpu => "gpu",
            DeviceKind::Software => "software",
            DeviceKind::Cpu => "cpu",
            _ => "other",
        };
        let (backend, name, driver) = (device.backend, device.name, device.driver);
        print(format_args!("{backend:9}{kind:10}{name} ({driver})\n"))?;
    }
    let chosen = open_device(Backend::Auto, None)?;
    print(format_args!("\n--backend auto takes {}\n", chosen.device()))
}
