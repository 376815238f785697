//! Gives a file new contents, and leaves all else about it as a plain write would.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use zengl_vm::Interrupter;

use super::Device;

/// Writes a whole file. Where a new file can stand in for the old one, that is renamed over it, so a failure
/// leaves the old contents. Any other file, a pipe, a device and a standard stream are written in place.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match Device::standard(None, path)? {
        Some(stream) => stream.write(bytes),
        None => replace_file_for(&Interrupter::default(), path, bytes),
    }
}

/// As [`replace_file`], for a script, and for a path that is no standard stream.
pub fn replace_file_for(interrupter: &Interrupter, path: &Path, bytes: &[u8]) -> io::Result<()> {
    match Device::open(interrupter, path, File::options().write(true).create_new(true)) {
        Ok(new) => return new.write(bytes).inspect_err(|_| _ = fs::remove_file(path)),
        Err(error) if error.kind() != ErrorKind::AlreadyExists && !path.exists() => return Err(error),
        Err(_) => {}
    }
    // This also refuses a read-only file, which a rename would not.
    let old = Device::open(interrupter, path, File::options().write(true).create(true))?;
    if old.size.is_some() {
        if let Some(target) = real_name(path)
            && rename_over(&old.file, &target, bytes)?
        {
            return Ok(());
        }
        old.file.set_len(0)?;
    }
    old.write(bytes)
}

/// Where the links from `path` end. `None` if one stands for a descriptor, whose holder would keep the old file.
fn real_name(path: &Path) -> Option<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MOST_LINKS {
        let folder = path.parent()?.canonicalize().ok()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            break;
        }
        let Ok(next) = path.read_link() else { return Some(path) };
        path = folder.join(next);
    }
    None
}

/// False, with nothing changed, if no new file can take the place of `old`.
fn rename_over(old: &File, target: &Path, bytes: &[u8]) -> io::Result<bool> {
    let folder = target.parent().unwrap_or(target);
    // Only its owner can open it, until it has the old file's rights.
    let mut new = match tempfile::Builder::new().prefix(".zengl").tempfile_in(folder) {
        Ok(new) => new,
        Err(error) if matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => {
            return Err(error.kind().into());
        }
        Err(_) => return Ok(false),
    };
    if !make_alike(old, new.as_file()).unwrap_or(false) {
        return Ok(false);
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    // A file that is mounted on its own cannot be renamed over.
    Ok(new.persist(target).is_ok())
}

/// Gives `new` the owner and the mode of `old`, and tells whether nothing else sets them apart.
#[cfg(unix)]
fn make_alike(old: &File, new: &File) -> io::Result<bool> {
    use std::collections::BTreeMap;
    use std::os::unix::fs::{MetadataExt, fchown};
    use xattr::FileExt;

    let metadata = old.metadata()?;
    if metadata.nlink() != 1 {
        return Ok(false);
    }
    fchown(new, Some(metadata.uid()), Some(metadata.gid()))?;
    new.set_permissions(metadata.permissions())?;
    #[cfg(target_os = "linux")]
    if rustix::fs::ioctl_getflags(old).ok() != rustix::fs::ioctl_getflags(new).ok() {
        return Ok(false);
    }
    let attributes = |file: &File| {
        // A file system without them has no list.
        let names = file.list_xattr().into_iter().flatten();
        names.map(|name| Ok((name.clone(), file.get_xattr(name)?))).collect::<io::Result<BTreeMap<_, _>>>()
    };
    Ok(attributes(old)? == attributes(new)?)
}

/// Access lists and links cannot be compared here.
#[cfg(not(unix))]
fn make_alike(_: &File, _: &File) -> io::Result<bool> {
    Ok(false)
}
