//! Ports for servers that have to be told theirs.

use std::io::Read;
use std::net::{TcpListener, TcpStream};

/// A loopback port that nobody else is given while its server starts.
///
/// The kernel may give a port out again as soon as it is closed, and two clusters would then share
/// an etcd. So a connection is left on it in `TIME_WAIT`. For a minute, the port can be had only by
/// asking for its number with `SO_REUSEADDR`, as servers do.
pub fn reserved_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let mut client = TcpStream::connect(address).unwrap();
    // The end that closes first is the one that lingers.
    drop(listener.accept().unwrap());
    client.read_to_end(&mut Vec::new()).unwrap();
    address.port()
}
