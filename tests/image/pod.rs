//! Running an image as a kubelet would run the Deployment's pod.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use e2e::api_server::ApiServer;
use e2e::read;
use serde_json::Value;

const ACCOUNT_FOLDER: &str = "run/secrets/kubernetes.io/serviceaccount";
/// Takes the root folder, the user, the group and the command.
const CONTAIN: &str = r#"root=$1 user=$2 group=$3; shift 3
mount --bind "$root" "$root"
mount -t tmpfs tmpfs "$root/tmp"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mount -o remount,bind,ro "$root"
exec chroot "$root" setpriv --reuid "$user" --regid "$group" --clear-groups --no-new-privs \
    --bounding-set -all env -i "$@""#;

pub struct Pod {
    root: PathBuf,
    pub user: [String; 2],
    variables: Vec<String>,
    /// The image's entry point, and the Deployment's arguments.
    pub program: Vec<String>,
}

fn texts(list: &Value) -> impl Iterator<Item = String> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item.as_str().unwrap().to_owned())
}

impl Pod {
    /// `deployment` has been applied to the server, and `settings` are the image's.
    pub fn new(root: PathBuf, settings: &Value, deployment: &Value, server: &ApiServer) -> Self {
        let pod = &deployment["spec"]["template"]["spec"];
        let container = &pod["containers"][0];
        assert_eq!(container["securityContext"]["readOnlyRootFilesystem"], true);
        assert_eq!(container["volumeMounts"][0]["mountPath"], "/tmp");
        assert_eq!(container["env"][0]["name"], "POD_NAMESPACE");
        // With no user in the Deployment, a kubelet takes the image's, if that is a number.
        assert_eq!(pod["securityContext"]["runAsUser"], Value::Null);
        let (user, group) = settings["User"].as_str().unwrap().split_once(':').unwrap();
        assert_ne!(user.parse::<u32>().unwrap(), 0);

        let namespace = deployment["metadata"]["namespace"].as_str().unwrap();
        let account = pod["serviceAccountName"].as_str().unwrap();
        let port = mount_account(&root, server, namespace, account);
        let mut variables: Vec<_> = texts(&settings["Env"]).collect();
        variables.extend([
            format!("POD_NAMESPACE={namespace}"),
            "KUBERNETES_SERVICE_HOST=127.0.0.1".into(),
            format!("KUBERNETES_SERVICE_PORT={port}"),
        ]);
        let program = texts(&settings["Entrypoint"]).chain(texts(&container["args"]));
        Self {
            root,
            user: [user.into(), group.into()],
            variables,
            program: program.collect(),
        }
    }

    /// A command that is the container's first process, with a read-only root and no privilege.
    pub fn command(&self, program: &[impl AsRef<std::ffi::OsStr>]) -> Command {
        let mut command = Command::new("unshare");
        command
            .args([
                "--mount",
                "--pid",
                "--kill-child",
                "sh",
                "-euc",
                CONTAIN,
                "sh",
            ])
            .arg(&self.root)
            .args(&self.user)
            .args(&self.variables)
            .args(program);
        command
    }
}

/// Gives the API server's port.
fn mount_account(root: &Path, server: &ApiServer, namespace: &str, account: &str) -> String {
    let kubeconfig: Value = serde_json::from_str(&read(&server.kubeconfig())).unwrap();
    let cluster = &kubeconfig["clusters"][0]["cluster"];
    let token = server.kubectl(&format!("create token -n {namespace} {account}"), "");
    let authority = read(cluster["certificate-authority"].as_str().unwrap().as_ref());
    let folder = root.join(ACCOUNT_FOLDER);
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in [
        ("token", token.unwrap().trim()),
        ("ca.crt", &authority),
        ("namespace", namespace),
    ] {
        fs::write(folder.join(name), text).unwrap();
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o644)).unwrap();
    }
    let address = cluster["server"].as_str().unwrap();
    address.rsplit(':').next().unwrap().into()
}
