//! gRPC over the socket that a provider names in its handshake.

use std::pin::Pin;
use std::task::{Context, Poll};

use http::uri::{PathAndQuery, Uri};
use hyper::body::Incoming;
use hyper::client::conn::http2::{Builder, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use tokio::io::{AsyncRead, AsyncWrite};
use tonic::body::Body;
use tonic::client::{Grpc, GrpcService};
use tonic::{Code, Request, Streaming};
use tonic_prost::ProstCodec;

use super::error::Error;
use super::wire;

/// What providers themselves allow. A large schema is above tonic's default.
const LARGEST_MESSAGE: usize = 256 << 20;
const WINDOW: u32 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    V5,
    V6,
}

/// A call's name, and its path in each protocol.
#[derive(Clone, Copy)]
pub struct Call {
    pub name: &'static str,
    in_5: &'static str,
    in_6: &'static str,
}

macro_rules! call {
    ($name:literal) => {
        call!($name, $name)
    };
    ($in_5:literal, $in_6:literal) => {
        Call {
            name: $in_6,
            in_5: concat!("/tfplugin5.Provider/", $in_5),
            in_6: concat!("/tfplugin6.Provider/", $in_6),
        }
    };
}

impl Call {
    pub const SCHEMA: Self = call!("GetSchema", "GetProviderSchema");
    pub const IDENTITY_SCHEMAS: Self = call!("GetResourceIdentitySchemas");
    pub const VALIDATE_PROVIDER: Self = call!("PrepareProviderConfig", "ValidateProviderConfig");
    pub const CONFIGURE: Self = call!("Configure", "ConfigureProvider");
    pub const VALIDATE: Self = call!("ValidateResourceTypeConfig", "ValidateResourceConfig");
    pub const UPGRADE: Self = call!("UpgradeResourceState");
    pub const UPGRADE_IDENTITY: Self = call!("UpgradeResourceIdentity");
    pub const READ: Self = call!("ReadResource");
    pub const PLAN: Self = call!("PlanResourceChange");
    pub const APPLY: Self = call!("ApplyResourceChange");
    pub const IMPORT: Self = call!("ImportResourceState");
    pub const VALIDATE_DATA: Self = call!("ValidateDataSourceConfig", "ValidateDataResourceConfig");
    pub const READ_DATA: Self = call!("ReadDataSource");
    pub const STOP: Self = call!("Stop", "StopProvider");
    pub const SHUTDOWN: Self = Self {
        name: "Shutdown",
        in_5: "/plugin.GRPCController/Shutdown",
        in_6: "/plugin.GRPCController/Shutdown",
    };

    pub fn outcome_unknown(self, reason: impl ToString) -> Error {
        Error::OutcomeUnknown {
            call: self.name,
            reason: reason.to_string(),
        }
    }
}

/// One HTTP/2 connection, which carries any number of calls at once. It is never made anew, so no
/// call is ever sent twice.
#[derive(Clone)]
pub struct Connection {
    pub protocol: Protocol,
    sender: SendRequest<Body>,
}

impl Connection {
    /// Connects as a handshake line such as `1|5|unix|PATH|grpc|` says.
    pub async fn open(handshake: &str) -> Result<Self, String> {
        let fields: Vec<&str> = handshake.trim().split('|').collect();
        let ["1", version, network, address, "grpc", ..] = fields[..] else {
            return Err("it does not speak gRPC, as providers have since Terraform 0.12".into());
        };
        let protocol = match version {
            "5" => Protocol::V5,
            "6" => Protocol::V6,
            other => return Err(format!("it speaks protocol {other}, and not 5 or 6")),
        };
        let sender = match network {
            #[cfg(unix)]
            "unix" => speak_http2(tokio::net::UnixStream::connect(address).await).await,
            #[cfg(windows)]
            "tcp" => speak_http2(tokio::net::TcpStream::connect(address).await).await,
            other => return Err(format!("it listens on a socket of the kind `{other}`")),
        };
        let sender = sender.map_err(|error| format!("cannot connect to it: {error}"))?;
        Ok(Self { protocol, sender })
    }

    pub fn is_open(&self) -> bool {
        !self.sender.is_closed()
    }

    pub async fn call<Sent, Reply>(&self, call: Call, message: Sent) -> Result<Reply, Error>
    where
        Sent: Message + 'static,
        Reply: Message + Default + 'static,
    {
        if !self.is_open() {
            return Err(Error::NotRunning);
        }
        let path = PathAndQuery::from_static(match self.protocol {
            Protocol::V5 => call.in_5,
            Protocol::V6 => call.in_6,
        });
        let mut client = self.client();
        let reply = client.unary(Request::new(message), path, ProstCodec::default());
        match reply.await {
            Ok(reply) => Ok(reply.into_inner()),
            Err(status) if status.code() == Code::Unimplemented => {
                Err(Error::Unimplemented(call.name))
            }
            Err(status) => Err(call.outcome_unknown(status.message())),
        }
    }

    /// What the provider prints from now on. It blocks once a pipe's worth is unread.
    pub async fn printed(&self) -> Option<Streaming<wire::Printed>> {
        let path = PathAndQuery::from_static("/plugin.GRPCStdio/StreamStdio");
        let mut client = self.client();
        let request = Request::new(wire::Empty {});
        let stream = client.server_streaming(request, path, ProstCodec::default());
        Some(stream.await.ok()?.into_inner())
    }

    fn client(&self) -> Grpc<Self> {
        Grpc::with_origin(self.clone(), Uri::from_static("http://localhost"))
            .max_decoding_message_size(LARGEST_MESSAGE)
    }
}

async fn speak_http2<Socket>(socket: std::io::Result<Socket>) -> std::io::Result<SendRequest<Body>>
where
    Socket: AsyncRead + AsyncWrite + Send + Unpin + 'static,
{
    let mut builder = Builder::new(TokioExecutor::new());
    builder
        .initial_stream_window_size(WINDOW)
        .initial_connection_window_size(WINDOW);
    let handshake = builder.handshake(TokioIo::new(socket?)).await;
    let (sender, connection) = handshake.map_err(std::io::Error::other)?;
    tokio::spawn(connection);
    Ok(sender)
}

impl GrpcService<Body> for Connection {
    type ResponseBody = Incoming;
    type Error = hyper::Error;
    type Future = Pin<Box<dyn Future<Output = hyper::Result<http::Response<Incoming>>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context) -> Poll<hyper::Result<()>> {
        self.sender.poll_ready(context)
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        Box::pin(self.sender.send_request(request))
    }
}
