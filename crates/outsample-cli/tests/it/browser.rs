//! Headless Chromium, driven by the DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium wants the pipe on descriptors 3 and 4, and will not run its sandbox as root.
const LAUNCH: &str = r#"
[ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"
exec chromium --headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --window-size=1200,900 "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1
"#;

const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    /// Every request for another address, console message, exception and dialog.
    pub(crate) incidents: Vec<Value>,
    page: String,
    _profile: TempDir,
}

impl Browser {
    /// Opens a report, and waits until its charts are drawn.
    pub(crate) fn open(path: &Path) -> Self {
        let profile = TempDir::new().unwrap();
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH, "sh", &format!("--user-data-dir={}", profile.path().display())])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, messages) = mpsc::channel();
        let output = BufReader::new(process.stdout.take().unwrap());
        std::thread::spawn(move || {
            let mut texts = output.split(0).map_while(Result::ok);
            texts.try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap()))
        });
        let (page, incidents) = (format!("file://{}", path.display()), Vec::new());
        let mut browser =
            Browser { process, messages, session: None, incidents, page, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        for domain in ["Network", "Runtime", "Log", "Page"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.send("Page.navigate", json!({"url": browser.page}));
        while browser.receive()["method"] != "Page.loadEventFired" {}
        browser.run("");
        browser
    }

    /// Runs the body of an async function, once the page has finished drawing. It may call
    /// `all(selector)`, which the page defines, and `await drawn()`.
    #[track_caller]
    pub(crate) fn run(&mut self, body: &str) -> Value {
        let expression = format!(
            "(async () => {{
                const drawn = async () => {{
                    do await new Promise((resume) => setTimeout(resume, 20));
                    while (document.body.ariaBusy !== 'false');
                }};
                await drawn();
                {body}
            }})()"
        );
        let asked = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut answer = self.call("Runtime.evaluate", asked);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        loop {
            let mut message = self.receive();
            if !message["id"].is_null() {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
        }
    }

    fn send(&mut self, method: &str, params: Value) {
        let mut message = json!({"id": 1, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{message}\0").unwrap();
    }

    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).expect("`chromium` on PATH answers");
        let is_incident = match message["method"].as_str().unwrap_or_default() {
            "Network.requestWillBeSent" => {
                let url = message["params"]["request"]["url"].as_str().unwrap();
                url != self.page && !url.starts_with("data:") && !url.starts_with("blob:")
            }
            "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => true,
            "Page.javascriptDialogOpening" => panic!("a dialog opened: {message}"),
            _ => false,
        };
        self.incidents.extend(is_incident.then(|| message.clone()));
        message
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes the pipe, at which Chromium ends.
        drop(self.process.wait());
    }
}
