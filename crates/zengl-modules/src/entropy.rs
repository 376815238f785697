//! Where random numbers come from: a cryptographic generator that the system seeds, unless the host does.

use std::cell::RefCell;

use rand::SeedableRng;
use rand::rngs::StdRng;
use zengl_vm::module::Context;
use zengl_vm::{Result, Vm, fault};

type Generator = RefCell<Option<StdRng>>;

/// Fixes all random numbers of the script. Bare WebAssembly has no other seed.
pub fn set_random_seed(vm: &mut Vm, seed: [u8; 32]) {
    vm.state::<Generator>().replace(Some(StdRng::from_seed(seed)));
}

pub(crate) fn draw<T>(cx: &mut Context, take: impl FnOnce(&mut StdRng) -> T) -> Result<T> {
    Ok(match &mut *cx.state::<Generator>().borrow_mut() {
        Some(generator) => take(generator),
        unseeded => take(unseeded.insert(seeded_by_system()?)),
    })
}

fn seeded_by_system() -> Result<StdRng> {
    let seeded = cfg_select! {
        target_os = "unknown" => { Err("this platform has none, and the host has set none") }
        _ => { StdRng::try_from_rng(&mut rand::rngs::SysRng) }
    };
    seeded.map_err(|error| fault!("cannot get a seed for random numbers: {error}"))
}
