//! Finding tilery, and keeping one process of it between launches.

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::{Mutex, PoisonError};
use std::{env, fmt};

use crate::Error;
use crate::process::Process;
use crate::protocol::{Call, Request};

/// A tilery process, started by the first launch on it and ended on drop.
///
/// Launches share one unless they name another with [`Launch::on`](crate::Launch::on). Those on
/// one `Vm` take turns. It loads each program once, so a program's globals keep their values.
///
/// If `TILERY_PYTHON` is set, that interpreter runs the server. Otherwise the first of `tilery`,
/// `python3` and `python` on `PATH` that can does.
#[derive(Default)]
pub struct Vm {
    command: Option<Vec<OsString>>,
    session: Mutex<Option<Session>>,
}

struct Session {
    process: Process,
    modules: HashMap<Vec<u8>, u64>,
}

impl Vm {
    /// A process of its own, found in the usual way.
    pub const fn new() -> Self {
        Self { command: None, session: Mutex::new(None) }
    }

    /// A process that `command` starts, such as `["uv", "run", "tilery", "serve"]`.
    pub fn with_command(command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { command: Some(words(command)), ..Self::new() }
    }

    /// Returns the new contents of the writable arguments.
    pub(crate) fn launch(
        &self,
        program: &[u8],
        call: &Call,
        print: &mut dyn FnMut(&str),
    ) -> Result<Vec<Vec<u8>>, Error> {
        // The session is out of its slot while in use, so a broken pipe or a panic discards it.
        let mut slot = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let mut session = match slot.take() {
            Some(session) => session,
            None => Session { process: Process::start(&self.commands())?, modules: HashMap::new() },
        };
        let outcome = match session.load(program, print)? {
            Ok(module) => session.process.exchange(&Request::Launch { module, call }, print)?,
            Err(refusal) => Err(refusal),
        };
        *slot = Some(session);
        Ok(outcome?.payloads)
    }

    fn commands(&self) -> Vec<Vec<OsString>> {
        if let Some(command) = &self.command {
            return vec![command.clone()];
        }
        // -P keeps files in the working directory from shadowing Python modules.
        let through =
            |python: OsString| [vec![python], words(["-P", "-m", "tilery.server"])].concat();
        match env::var_os("TILERY_PYTHON").filter(|python| !python.is_empty()) {
            Some(python) => vec![through(python)],
            None => vec![
                words(["tilery", "serve"]),
                through("python3".into()),
                through("python".into()),
            ],
        }
    }
}

impl Session {
    /// Fails as [`Process::exchange`] does.
    fn load(
        &mut self,
        program: &[u8],
        print: &mut dyn FnMut(&str),
    ) -> Result<Result<u64, Error>, Error> {
        if let Some(&module) = self.modules.get(program) {
            return Ok(Ok(module));
        }
        let module = match self.process.exchange(&Request::Load { program }, print)? {
            Ok(reply) => reply.module.ok_or_else(|| Error::Protocol("got no module".into()))?,
            Err(refusal) => return Ok(Err(refusal)),
        };
        self.modules.insert(program.to_vec(), module);
        Ok(Ok(module))
    }
}

impl fmt::Debug for Vm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vm").field("command", &self.command).finish_non_exhaustive()
    }
}

fn words(command: impl IntoIterator<Item = impl Into<OsString>>) -> Vec<OsString> {
    command.into_iter().map(Into::into).collect()
}
