#pragma once

#include "net/socket.hpp"

struct ssl_ctx_st;
struct x509_st;

namespace orchard::net {

/// A failure that trying again will not cure: a bad file, or a certificate or cipher that one end refuses.
class TlsError : public NetworkError {
public:
    using NetworkError::NetworkError;
};

/// TLS versions, by their numbers on the wire.
constexpr int tls12 = 0x0303, tls13 = 0x0304;

/// Files are PEM, DER or PKCS#12.
struct TlsSettings {
    /// Without it a client trusts what the system does, and a server asks for no certificate.
    std::string trustedFile;
    /// This end's certificate, followed by any intermediate ones.
    std::string certificateFile;
    /// If empty, the key is in certificateFile.
    std::string keyFile;
    int lowestVersion = tls12;
    int highestVersion = tls13;
    /// The IANA name of the only cipher suite to use.
    std::string suite;
    /// Opens whichever of the files are encrypted.
    std::string password;
    /// Where the user gives that password, for messages.
    std::string passwordSource;
    /// If not empty, the label that the key of a PKCS#12 file must have.
    std::string label;
};

/// The result of a handshake.
struct TlsFacts {
    int version = 0;
    /// The IANA name.
    std::string suite;
    /// Of the peer's verified certificate, as RFC 2253 writes them. Both are empty if it sent none.
    /// The subject ends with the certificate's serial number, as in `CN=app,SERIALNUMBER=4C:D0`.
    std::string subject;
    std::string issuer;

    void readNames(const x509_st* certificate);
};

/// The certificates and keys of a client or server, read once by the constructor. Streams may outlive it.
class TlsContext {
public:
    enum class Role { Client, Server };

    /// Throws TlsError.
    TlsContext(Role role, const TlsSettings& settings);

    ssl_ctx_st* get() const { return context_.get(); }

private:
    std::shared_ptr<ssl_ctx_st> context_;
};

} // namespace orchard::net
