//! A listener whose connections each use the certificate of the moment.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::certificate::Certificate;

const HANDSHAKE_TIME: Duration = Duration::from_secs(10);

type Connection = (TlsStream<TcpStream>, SocketAddr);

pub struct TlsListener {
    plain: TcpListener,
    certificate: watch::Receiver<Certificate>,
    /// They run side by side, so that a slow client holds up no other.
    handshakes: JoinSet<Option<Connection>>,
}

impl TlsListener {
    pub fn new(plain: TcpListener, certificate: watch::Receiver<Certificate>) -> Self {
        Self {
            plain,
            certificate,
            handshakes: JoinSet::new(),
        }
    }
}

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> Connection {
        loop {
            tokio::select! {
                (stream, peer) = Listener::accept(&mut self.plain) => {
                    let acceptor = TlsAcceptor::from(self.certificate.borrow().server.clone());
                    let handshake = tokio::time::timeout(HANDSHAKE_TIME, acceptor.accept(stream));
                    self.handshakes.spawn(async move { Some((handshake.await.ok()?.ok()?, peer)) });
                }
                Some(done) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = done {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.plain.local_addr()
    }
}
