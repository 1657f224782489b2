//! The rules of occupancy, on cases whose answers are known.

use super::*;

fn capacity(gpu: &str) -> Capacity {
    Capacity::of(catalog().gpu(gpu).unwrap()).unwrap()
}

fn usage(vgprs: u64, lds_bytes: u64, block: u64) -> Usage {
    Usage {
        vgprs,
        agprs: 0,
        sgprs: 0,
        lds_bytes,
        block: block..=block,
    }
}

#[test]
fn it_names_the_limit_and_the_next_step() {
    for (gpu, usage, waves, reason) in [
        (
            "gfx90a",
            usage(102, 0, 256),
            4,
            "VGPRs; 6 fewer give 5 waves",
        ),
        ("gfx1100", usage(96, 0, 256), 16, "hardware"),
        (
            "gfx1102",
            usage(96, 0, 256),
            10,
            "VGPRs; 16 fewer give 12 waves",
        ),
        (
            "gfx90a",
            usage(8, 16385, 256),
            3,
            "LDS; 1 byte fewer gives 4 waves",
        ),
        (
            "gfx950",
            usage(8, 32768, 256),
            4,
            "LDS; 768 bytes fewer give 5 waves",
        ),
        (
            "gfx1100",
            usage(8, 26000, 256),
            8,
            "LDS; 400 bytes fewer give 10 waves",
        ),
        (
            "gfx90a",
            Usage {
                agprs: 30,
                ..usage(100, 0, 256)
            },
            3,
            "VGPRs; 4 fewer give 4 waves",
        ),
        (
            "gfx908",
            Usage {
                agprs: 128,
                ..usage(40, 0, 256)
            },
            2,
            "AGPRs; 44 fewer give 3 waves",
        ),
        ("gfx900", usage(8, 0, 1024), 8, "block size"),
        ("gfx802", usage(8, 0, 64), 8, "SGPRs"),
        (
            "gfx90a",
            usage(128, 16384, 256),
            4,
            "VGPRs and LDS; 32 and 3584 bytes fewer give 5 waves",
        ),
    ] {
        let found = capacity(gpu).occupancy(&usage);
        assert_eq!(
            (found.waves, found.to_string().as_str()),
            (waves, reason),
            "{gpu}"
        );
    }
}

#[test]
fn on_every_gpu_the_advice_gains_waves_and_one_unit_less_does_not() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut advised = Vec::new();
    for own in catalog().gpus.iter().filter_map(Capacity::of) {
        let modes = [own, own.with_wave64(), own.with_cu_mode()];
        for capacity in modes.into_iter().cycle().take(300) {
            let threads = random.u64(1..=LARGEST_BLOCK);
            let least_threads = if random.bool() { 1 } else { threads };
            let mut up_to = |most: u64| random.u64(0..=most) >> random.u8(..4);
            let usage = Usage {
                vgprs: up_to(capacity.max_vgprs),
                agprs: up_to(capacity.max_agprs),
                sgprs: up_to(108),
                lds_bytes: up_to(capacity.max_lds_bytes),
                block: least_threads..=threads,
            };
            let found = capacity.occupancy(&usage);
            let Some(next) = &found.next else { continue };
            let saved = |short_of: Option<Limit>| {
                let mut usage = usage.clone();
                for &(limit, saving) in &next.savings {
                    *usage.amount(limit).unwrap() -= saving - u64::from(short_of == Some(limit));
                }
                usage
            };
            let gained = capacity.waves(&saved(None));
            assert!(
                gained == next.waves && gained > found.waves,
                "{usage:?}: {found:?}"
            );
            for &(limit, _) in &next.savings {
                let waves = capacity.waves(&saved(Some(limit)));
                assert_eq!(waves, found.waves, "{usage:?}: {found:?}");
                if limit == Limit::Lds {
                    assert_eq!(saved(None).lds_bytes % capacity.lds_granule, 0);
                }
                advised.push(limit);
            }
        }
    }
    for limit in [Limit::Vgprs, Limit::Agprs, Limit::Sgprs, Limit::Lds] {
        assert!(advised.contains(&limit), "{limit}");
    }
}

#[test]
fn a_reported_occupancy_is_explained_or_put_down_to_the_compiler() {
    let any_block = Usage {
        block: 1..=1024,
        ..usage(8, 0, 1)
    };
    let limit = |waves| capacity("gfx900").explain(&any_block, waves).limited_by();
    assert_eq!(
        [10, 8, 2].map(limit),
        [Limit::Hardware, Limit::Block, Limit::Compiler]
    );
}

#[test]
fn every_gfx_target_has_a_capacity() {
    for gpu in &catalog().gpus {
        assert_eq!(
            Capacity::of(gpu).is_some(),
            gpu.name.starts_with("gfx"),
            "{}",
            gpu.name
        );
    }
}
