//! The child process and its pipes.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use crate::Error;
use crate::error::epitaph;
use crate::protocol::{self, Reply, Request};

/// Long enough to import NumPy from a cold disk on a loaded machine.
const START_TIMEOUT: Duration = Duration::from_secs(120);
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
const KEPT_STDERR_LINES: usize = 20;

/// A server that has greeted. Dropping it ends it.
pub(crate) struct Process {
    child: Supervised,
    requests: BufWriter<ChildStdin>,
    replies: BufReader<ChildStdout>,
}

impl Process {
    /// Starts the first of `commands` that turns out to be a server.
    pub fn start(commands: &[Vec<OsString>]) -> Result<Self, Error> {
        let mut attempts = Vec::new();
        for command in commands {
            let why = match Self::spawn(command) {
                Err(Error::NotFound(why)) => why,
                Err(Error::Died { status, stderr }) => format!("ended{}", epitaph(status, &stderr)),
                outcome => return outcome,
            };
            attempts.push(format!("  `{}`: {why}", command.join(" ".as_ref()).display()));
        }
        Err(Error::NotFound(attempts.join("\n")))
    }

    /// The outer error means that the process is of no further use.
    pub fn exchange(
        &mut self,
        request: &Request,
        print: &mut dyn FnMut(&str),
    ) -> Result<Result<Reply, Error>, Error> {
        request
            .write(&mut self.requests)
            .and_then(|()| request.read_reply(&mut self.replies, print))
            .map_err(|error| self.child.explain(&error))
    }

    fn spawn(command: &[OsString]) -> Result<Self, Error> {
        let (program, args) =
            command.split_first().ok_or_else(|| Error::NotFound("the command is empty".into()))?;
        let mut child = Command::new(program)
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| Error::NotFound(error.to_string()))?;
        let requests = BufWriter::new(child.stdin.take().expect("stdin is piped"));
        let mut replies = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let mut child = Supervised::new(child);

        let (sender, greeting) = mpsc::channel();
        thread::spawn(move || sender.send(protocol::read_greeting(&mut replies).map(|()| replies)));
        let replies = greeting
            .recv_timeout(START_TIMEOUT)
            .map_err(|_| Error::NotFound(format!("no greeting within {START_TIMEOUT:?}")))?
            .map_err(|error| child.explain(&error))?;
        child.echo_stderr.store(true, Ordering::Relaxed);
        Ok(Self { child, requests, replies })
    }
}

/// A child whose standard error is watched, and which is killed and reaped on drop.
struct Supervised {
    child: Child,
    /// Off at first, since a command that fails to start may not be the last one tried.
    echo_stderr: Arc<AtomicBool>,
    last_words: mpsc::Receiver<String>,
}

impl Supervised {
    fn new(mut child: Child) -> Self {
        let stderr = child.stderr.take().expect("stderr is piped");
        let echo_stderr = Arc::new(AtomicBool::new(false));
        let echo = Arc::clone(&echo_stderr);
        let (sender, last_words) = mpsc::channel();
        thread::spawn(move || sender.send(last_lines(stderr, &echo)));
        Self { child, echo_stderr, last_words }
    }

    fn explain(&mut self, error: &io::Error) -> Error {
        if error.kind() == ErrorKind::InvalidData {
            return Error::Protocol(error.to_string());
        }
        // Standard error closes as the process exits, so the kill does not replace its own status.
        let stderr = self.last_words.recv_timeout(EXIT_TIMEOUT).unwrap_or_default();
        Error::Died { status: self.end(), stderr }
    }

    fn end(&mut self) -> Option<std::process::ExitStatus> {
        self.child.kill().ok();
        self.child.wait().ok()
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.end();
    }
}

/// Drains the pipe, which would otherwise fill and block the child.
fn last_lines(stderr: ChildStderr, echo: &AtomicBool) -> String {
    let mut lines = Vec::new();
    for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line).into_owned();
        if echo.load(Ordering::Relaxed) {
            writeln!(io::stderr(), "{line}").ok();
        }
        if lines.len() == KEPT_STDERR_LINES {
            lines.remove(0);
        }
        lines.push(line);
    }
    lines.join("\n")
}
