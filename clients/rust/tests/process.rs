//! The life of the child process, with shell scripts for the servers that misbehave.

#![cfg(unix)]

mod common;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use common::{FILL, kernel};
use tilery::{Arg, Error, Launch, Vm};

const GREET: &str = r#"echo '{"protocol": 1, "tilery": "0"}'"#;

fn shell(script: &str) -> Vm {
    Vm::with_command(["sh", "-c", script])
}

/// Fills two elements with 7, and checks that they change exactly if the launch succeeds.
fn fill(vm: &Vm) -> Result<(), Error> {
    let mut data = [0; 2];
    let outcome =
        Launch::new(FILL).on(vm).run([2, 1, 1], &mut [Arg::tensor(&mut data), Arg::i32(7)]);
    assert_eq!(data, if outcome.is_ok() { [7; 2] } else { [0; 2] });
    outcome
}

/// A real server, and the file in which each start of it leaves its process id.
fn watched(name: &str) -> (Vm, PathBuf) {
    let file = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    let script = r#"echo $$ > "$0"; exec "${TILERY_PYTHON:-python3}" -m tilery.server"#;
    (Vm::with_command(["sh", "-c", script, file.to_str().unwrap()]), file)
}

fn signal(name: &str, file: &PathBuf) -> bool {
    let command = format!("kill -s {name} {}", fs::read_to_string(file).unwrap());
    Command::new("sh").args(["-c", &command]).output().unwrap().status.success()
}

/// Runs one test of this file in a process of its own.
fn rerun(test: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([test, "--exact", "--ignored", "--show-output"]);
    command
}

#[test]
fn a_missing_tilery_is_not_found() {
    let outcome = fill(&Vm::with_command(["no-such-tilery"]));
    assert!(matches!(&outcome, Err(Error::NotFound(tried)) if tried.contains("no-such-tilery")));
    let outcome = fill(&shell("printf 'No module named %s' tilery >&2; exit 1"));
    assert!(matches!(&outcome, Err(Error::NotFound(tried)) if tried.contains("named tilery")));
    assert!(matches!(fill(&Vm::with_command([""; 0])), Err(Error::NotFound(_))));
}

#[test]
fn a_killed_child_is_reported_once_and_replaced() {
    let (vm, pid) = watched("killed");
    fill(&vm).unwrap();
    assert!(signal("KILL", &pid));
    let outcome = fill(&vm);
    assert!(matches!(outcome, Err(Error::Died { .. })), "{outcome:?}");
    fill(&vm).unwrap();
}

#[test]
fn one_child_serves_until_the_vm_is_dropped() {
    let (vm, pid) = watched("dropped");
    fill(&vm).unwrap();
    let first = fs::read(&pid).unwrap();
    Launch::new(b"nonsense").on(&vm).run([1, 1, 1], &mut []).unwrap_err();
    fill(&vm).unwrap();
    assert_eq!(fs::read(&pid).unwrap(), first);
    assert!(signal("0", &pid));
    drop(vm);
    assert!(!signal("0", &pid));
}

#[test]
fn a_death_comes_with_its_status_and_last_words() {
    let outcome = fill(&shell(&format!("{GREET}; read request; echo farewell >&2; exit 3")));
    let Err(Error::Died { status, stderr }) = outcome else { panic!("{outcome:?}") };
    assert_eq!((status.and_then(|status| status.code()), stderr.as_str()), (Some(3), "farewell"));
}

#[test]
fn half_a_reply_changes_nothing() {
    let replies = r#"printf '{"module": 0}\n{"sizes": [8]}\n1234'"#;
    let outcome = fill(&shell(&format!("{GREET}; {replies}; exec cat >/dev/null 2>&1")));
    assert!(matches!(outcome, Err(Error::Died { .. })), "{outcome:?}");
}

#[test]
fn nonsense_is_a_protocol_error() {
    let cases = [
        (r#"echo '{"protocol": 2, "tilery": "9.0"}'"#.to_owned(), "tilery 9.0 speaks protocol 2"),
        ("echo Welcome".to_owned(), "Welcome"),
        (format!("{GREET}; echo '{{}}'"), "no module"),
        (format!(r#"{GREET}; printf '{{"module": 0}}\n{{"sizes": [4]}}\n1234'"#), "[4], not [8]"),
    ];
    for (script, expected) in cases {
        let outcome = fill(&shell(&format!("{script}; exec cat >/dev/null")));
        let Err(Error::Protocol(message)) = outcome else { panic!("{outcome:?}") };
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
#[ignore = "the tests below run it in a process of its own"]
fn prints() {
    let program = kernel("", r#"print_tko "hello from a kernel\n" -> token"#);
    tilery::launch(&program, [1, 1, 1], &mut []).unwrap();
}

#[test]
fn the_test_harness_captures_what_a_kernel_prints() {
    let stdout = String::from_utf8(rerun("prints").output().unwrap().stdout).unwrap();
    assert!(stdout.contains("---- prints stdout ----\nhello from a kernel\n"), "{stdout}");
}

#[test]
fn the_search_follows_the_environment() {
    let failure =
        |command: &mut Command| String::from_utf8(command.output().unwrap().stdout).unwrap();
    let tried = failure(rerun("prints").env("TILERY_PYTHON", "no-such-python"));
    assert!(tried.contains("cannot start tilery") && tried.contains("`no-such-python "), "{tried}");
    assert!(!tried.contains("`tilery serve`"), "{tried}");
    let tried = failure(rerun("prints").env_remove("TILERY_PYTHON").env("PATH", "/no-such-folder"));
    assert!(tried.contains("`tilery serve`") && tried.contains("`python3 "), "{tried}");
}
