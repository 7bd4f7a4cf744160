#pragma once

#include <openssl/x509.h>

#include <memory>
#include <string>
#include <vector>

namespace orchard::net {

/// What a file of certificates and keys holds. Its format, PEM, DER or PKCS#12, is told from its content.
/// Methods throw TlsError.
class KeyFile {
public:
    using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
    using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

    /// `passwordSource` is where the user gives the password, for messages.
    KeyFile(std::string path, std::string password, std::string passwordSource);

    /// Never empty. That of a PKCS#12 file's key comes first.
    std::vector<Certificate> certificates() const;
    Key key() const;
    bool isPkcs12() const { return format_ == Format::Pkcs12; }

private:
    enum class Format { Pem, Der, Pkcs12 };
    struct Store {
        Key key{nullptr, &EVP_PKEY_free};
        std::vector<Certificate> certificates;
    };

    Format detectFormat() const;
    Store openPkcs12() const;
    std::unique_ptr<BIO, decltype(&BIO_free)> input() const;
    [[noreturn]] void fail(const std::string& why) const;
    [[noreturn]] void failForPassword() const;

    std::string path_;
    std::string password_;
    std::string passwordSource_;
    std::string bytes_;
    Format format_;
};

} // namespace orchard::net
