//! Finds and loads shared libraries.

use std::error::Error;
use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::{env, fs};

use bstr::ByteSlice;
use zengl_vm::module::Context;
use zengl_vm::{Result, fault};

use crate::system;

/// It is never unloaded, since function values, and the handlers that it has registered, outlive it.
pub struct Library {
    handle: ManuallyDrop<libloading::Library>,
    name: String,
}

impl Library {
    pub fn of_c() -> Result<Self> {
        let handle = cfg_select! {
            // The one that every Windows has, and that has `printf`.
            windows => { load("msvcrt.dll".into()).map_err(|error| fault!("cannot open the C library: {error}"))? }
            _ => { libloading::os::unix::Library::this().into() }
        };
        Ok(Self { handle: ManuallyDrop::new(handle), name: "the C library".into() })
    }

    pub fn open(cx: &mut Context, name: Option<&[u8]>) -> Result<Self> {
        let is_part_of_c = |name: &[u8]| cfg!(windows) && matches!(name, b"c" | b"m");
        let Some(name) = name.filter(|name| !is_part_of_c(name)) else { return Self::of_c() };
        let (path, text) = (system::path(cx, name)?, name.to_str_lossy());
        let is_plain = !text.contains(std::path::is_separator) && !text.contains(env::consts::DLL_SUFFIX);
        let first = match is_plain {
            true => libloading::library_filename(&*text),
            false if text.contains(std::path::is_separator) => path.into(),
            false => system::as_path(name)?.into(),
        };
        // Without its development package, a library has only versioned names.
        let others = || is_plain.then(|| versions(&text)).into_iter().flatten();
        match load(first).or_else(|error| others().find_map(|file| load(file.into()).ok()).ok_or(error)) {
            Ok(handle) => Ok(Self { handle: ManuallyDrop::new(handle), name: format!("`{text}`") }),
            Err(error) => {
                Err(fault!("cannot open the library `{text}`: {}", error.source().unwrap_or(&error)))
            }
        }
    }

    pub fn symbol(&self, name: &str) -> Result<usize> {
        if name.is_empty() {
            return Err(fault!("the prototype does not name its function"));
        }
        // SAFETY: only its address is taken.
        let address = unsafe { self.handle.get::<*const ()>(name) }.map(|symbol| symbol.expose_provenance());
        address
            .ok()
            .filter(|&address| address != 0)
            .ok_or_else(|| fault!("{} has no function `{name}`", self.name))
    }
}

/// A symbol that the library lacks is an error now, and not a crash later.
fn load(file: OsString) -> std::result::Result<libloading::Library, libloading::Error> {
    // SAFETY: the script answers for what the library does as it starts.
    unsafe {
        cfg_select! {
            unix => {{
                use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
                Library::open(Some(&file), RTLD_NOW | RTLD_LOCAL).map(Into::into)
            }}
            _ => { libloading::Library::new(&file) }
        }
    }
}

/// The files such as `libNAME.so.3` and `libNAME-2.0.so.0` that the loader can find, the latest first.
fn versions(name: &str) -> Vec<String> {
    let (cache, searched) = (
        fs::read("/etc/ld.so.cache").unwrap_or_default(),
        env::var_os("LD_LIBRARY_PATH").unwrap_or_default(),
    );
    let cached = cache
        .split(|&byte| byte == 0 || byte == b'/')
        .filter_map(|word| Some(word.to_str().ok()?.to_owned()));
    let folders = env::split_paths(&searched).chain(["/usr/local/lib", "/usr/lib", "/lib"].map(Into::into));
    let listed = folders
        .flat_map(fs::read_dir)
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let numbers = |text: &str| {
        text.split('.')
            .filter(|part| !part.is_empty())
            .map(|part| part.parse().ok())
            .collect::<Option<Vec<u32>>>()
    };
    let with_version = |file: String| {
        let (release, version) = file.strip_prefix("lib")?.strip_prefix(name)?.split_once(".so")?;
        let release = if release.is_empty() { release } else { release.strip_prefix('-')? };
        Some(([numbers(release)?, numbers(version)?], file))
    };
    let mut found: Vec<_> = cached.chain(listed).filter_map(with_version).collect();
    found.sort_unstable_by(|a, b| b.cmp(a));
    found.into_iter().map(|(_, file)| file).collect()
}
