//! The messages on the pipes. `docs/rust.md` specifies them.

use std::borrow::Cow;
use std::io::{self, BufRead, ErrorKind, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Error;

const VERSION: u32 = 1;
const QUOTED_CHARACTERS: usize = 200;

#[derive(Serialize)]
#[serde(tag = "request", rename_all = "lowercase")]
pub(crate) enum Request<'a> {
    Load {
        #[serde(skip)]
        program: &'a [u8],
    },
    Launch {
        module: u64,
        #[serde(flatten)]
        call: &'a Call<'a>,
    },
}

/// All of a launch but its module.
#[derive(Serialize)]
pub(crate) struct Call<'a> {
    pub entry: Option<&'a str>,
    pub check: Option<bool>,
    pub grid: [u32; 3],
    pub args: Vec<Parameter<'a>>,
}

/// The value of one Tile IR parameter.
#[derive(Serialize)]
pub(crate) struct Parameter<'a> {
    pub r#type: String,
    pub name: String,
    pub writable: bool,
    #[serde(skip)]
    pub payload: Cow<'a, [u8]>,
}

#[derive(Serialize)]
struct Header<'a> {
    #[serde(flatten)]
    request: &'a Request<'a>,
    sizes: Vec<usize>,
}

#[derive(Deserialize)]
struct Greeting {
    protocol: u32,
    tilery: String,
}

#[derive(Deserialize)]
pub(crate) struct Reply {
    pub module: Option<u64>,
    output: Option<String>,
    error: Option<Value>,
    #[serde(default)]
    sizes: Vec<usize>,
    #[serde(skip)]
    pub payloads: Vec<Vec<u8>>,
}

impl Request<'_> {
    pub fn write(&self, pipe: &mut impl Write) -> io::Result<()> {
        let payloads = match self {
            Self::Load { program } => vec![*program],
            Self::Launch { call, .. } => call.args.iter().map(|arg| &*arg.payload).collect(),
        };
        let sizes = payloads.iter().map(|payload| payload.len()).collect();
        serde_json::to_writer(&mut *pipe, &Header { request: self, sizes })?;
        pipe.write_all(b"\n")?;
        for payload in payloads {
            pipe.write_all(payload)?;
        }
        pipe.flush()
    }

    /// Reads the whole reply, and hands over what the kernel prints on the way.
    pub fn read_reply(
        &self,
        pipe: &mut impl BufRead,
        print: &mut dyn FnMut(&str),
    ) -> io::Result<Result<Reply, Error>> {
        let mut reply: Reply = read_header(pipe)?;
        while let Some(text) = &reply.output {
            print(text);
            reply = read_header(pipe)?;
        }
        if let Some(error) = reply.error {
            return Ok(Err(typed(error)?));
        }
        let expected = self.reply_sizes();
        if reply.sizes != expected {
            return Err(violation(format!("got sizes {:?}, not {expected:?}", reply.sizes)));
        }
        for size in expected {
            let mut payload = vec![0; size];
            pipe.read_exact(&mut payload)?;
            reply.payloads.push(payload);
        }
        Ok(Ok(reply))
    }

    fn reply_sizes(&self) -> Vec<usize> {
        let Self::Launch { call, .. } = self else { return Vec::new() };
        call.args.iter().filter(|arg| arg.writable).map(|arg| arg.payload.len()).collect()
    }
}

pub(crate) fn read_greeting(pipe: &mut impl BufRead) -> io::Result<()> {
    let Greeting { protocol, tilery } = read_header(pipe)?;
    if protocol != VERSION {
        return Err(violation(format!(
            "tilery {tilery} speaks protocol {protocol}, and this crate protocol {VERSION}"
        )));
    }
    Ok(())
}

fn read_header<T: DeserializeOwned>(pipe: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    pipe.read_line(&mut line)?;
    if !line.ends_with('\n') {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    serde_json::from_str(&line).map_err(|error| {
        let start: String = line.trim_end().chars().take(QUOTED_CHARACTERS).collect();
        violation(format!("cannot read {start:?}: {error}"))
    })
}

fn typed(error: Value) -> io::Result<Error> {
    let message = error["message"].as_str().unwrap_or_default().to_owned();
    Ok(match error["type"].as_str() {
        Some("InvalidProgram") => Error::InvalidProgram(message),
        Some("Unsupported") => Error::Unsupported(message),
        Some("InvalidLaunch") => Error::InvalidLaunch(message),
        Some("KernelFault") => Error::KernelFault(serde_json::from_value(error)?),
        Some("ProtocolError") => Error::Protocol(message),
        _ => Error::Internal(message),
    })
}

/// `InvalidData` tells a server that talks nonsense from one that has gone.
fn violation(message: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message)
}
