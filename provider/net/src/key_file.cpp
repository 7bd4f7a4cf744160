#include "key_file.hpp"

#include "system.hpp"
#include "tls_session.hpp"

#include <fmt/core.h>
#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include <array>
#include <cerrno>
#include <cstdio>

namespace orchard::net {
namespace {

constexpr std::size_t largestFile = 16 << 20;

using Pkcs12 = std::unique_ptr<PKCS12, decltype(&PKCS12_free)>;

std::string contentOf(const std::string& path) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"), &std::fclose);
    std::string bytes;
    std::array<char, 8192> block{};
    while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
        bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
        if (bytes.size() > largestFile) {
            throw TlsError(fmt::format("cannot read {}: it is larger than 16 MiB", path));
        }
    }
    if (!file || std::ferror(file.get()) != 0) {
        const int error = errno;
        throw TlsError(fmt::format("cannot read {}: {}", path, textOf(error)));
    }
    return bytes;
}

/// Empties this thread's error queue.
bool failedForUnsupportedCipher() {
    bool unsupported = false;
    while (const unsigned long error = ERR_get_error()) {
        unsupported = unsupported || ERR_GET_REASON(error) == ERR_R_UNSUPPORTED;
    }
    return unsupported;
}

/// Stands in for OpenSSL's own callback, which would ask on the terminal.
struct PasswordRequest {
    std::string_view password;
    bool wasMade = false;

    static int answer(char* into, int room, int /*writing*/, void* self) {
        auto& request = *static_cast<PasswordRequest*>(self);
        request.wasMade = true;
        return static_cast<int>(request.password.copy(into, static_cast<std::size_t>(room)));
    }
};

} // namespace

KeyFile::KeyFile(std::string path, std::string password, std::string passwordSource)
    : path_(std::move(path)), password_(std::move(password)), passwordSource_(std::move(passwordSource)),
      bytes_(contentOf(path_)), format_(detectFormat()) {}

KeyFile::Format KeyFile::detectFormat() const {
    if (bytes_.starts_with("\xFE\xED\xFE\xED") || bytes_.starts_with("\xCE\xCE\xCE\xCE")) {
        fail("it is a Java key store (JKS or JCEKS); convert it with: keytool -importkeystore -srckeystore FILE "
             "-destkeystore NEW.p12 -deststoretype PKCS12");
    }
    const bool isPkcs12 = Pkcs12(d2i_PKCS12_bio(input().get(), nullptr), &PKCS12_free) != nullptr;
    ERR_clear_error();
    if (isPkcs12) {
        return Format::Pkcs12;
    }
    if (bytes_.find("-----BEGIN ") != std::string::npos) {
        return Format::Pem;
    }
    if (path_.ends_with(".kdb") || bytes_.substr(0, 32).find("X509KEY") != std::string::npos) {
        fail("it is a CMS key database (.kdb); convert it with IBM's: runmqakm -keydb -convert -db FILE -stashed "
             "-new_db NEW.p12 -new_format pkcs12");
    }
    return Format::Der;
}

std::vector<KeyFile::Certificate> KeyFile::certificates() const {
    std::vector<Certificate> found;
    if (format_ == Format::Pkcs12) {
        found = openPkcs12().certificates;
    } else {
        const auto in = input();
        PasswordRequest request{password_};
        while (X509* next = format_ == Format::Der
                                ? d2i_X509_bio(in.get(), nullptr)
                                : PEM_read_bio_X509_AUX(in.get(), nullptr, PasswordRequest::answer, &request)) {
            found.emplace_back(next, &X509_free);
        }
        if (format_ == Format::Pem && ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
            fail("a certificate in it is damaged: " + takeOpenSslError());
        }
        ERR_clear_error();
    }
    if (found.empty()) {
        fail(bytes_.empty() ? "it is empty" : "it holds no certificate in PEM, DER or PKCS#12");
    }
    return found;
}

KeyFile::Key KeyFile::key() const {
    Key key(nullptr, &EVP_PKEY_free);
    PasswordRequest request{password_};
    if (format_ == Format::Pkcs12) {
        key = openPkcs12().key;
    } else if (format_ == Format::Pem) {
        key.reset(PEM_read_bio_PrivateKey(input().get(), nullptr, PasswordRequest::answer, &request));
    } else {
        EVP_PKEY* decoded = nullptr;
        const std::unique_ptr<OSSL_DECODER_CTX, decltype(&OSSL_DECODER_CTX_free)> decoder(
            OSSL_DECODER_CTX_new_for_pkey(&decoded, "DER", nullptr, nullptr, EVP_PKEY_KEYPAIR, nullptr, nullptr),
            &OSSL_DECODER_CTX_free);
        OSSL_DECODER_CTX_set_pem_password_cb(decoder.get(), PasswordRequest::answer, &request);
        OSSL_DECODER_from_bio(decoder.get(), input().get());
        key.reset(decoded);
    }
    ERR_clear_error();
    if (!key && request.wasMade) {
        failForPassword();
    }
    if (!key) {
        fail("it holds no private key in PEM, DER or PKCS#12");
    }
    return key;
}

KeyFile::Store KeyFile::openPkcs12() const {
    const Pkcs12 file(d2i_PKCS12_bio(input().get(), nullptr), &PKCS12_free);
    EVP_PKEY* key = nullptr;
    X509* own = nullptr;
    STACK_OF(X509)* others = nullptr;
    const auto opensWith = [&](const char* password) {
        sk_X509_pop_free(std::exchange(others, nullptr), X509_free);
        return PKCS12_parse(file.get(), password, &key, &own, &others) == 1;
    };
    // The one password is used for all files, and some of them may have none.
    const bool opened = opensWith(password_.c_str()) || (!password_.empty() && opensWith(""));
    Store store{.key{key, &EVP_PKEY_free}};
    if (own != nullptr) {
        store.certificates.emplace_back(own, &X509_free);
    }
    while (X509* next = sk_X509_shift(others)) {
        store.certificates.emplace_back(next, &X509_free);
    }
    sk_X509_free(others);
    if (failedForUnsupportedCipher() && !opened) {
        fail("it is encrypted with an old cipher, such as RC2, that OpenSSL no longer offers; convert it with: "
             "openssl pkcs12 -legacy -in FILE -out NEW.pem");
    }
    if (!opened) {
        failForPassword();
    }
    return store;
}

std::unique_ptr<BIO, decltype(&BIO_free)> KeyFile::input() const {
    return {BIO_new_mem_buf(bytes_.data(), static_cast<int>(bytes_.size())), &BIO_free};
}

void KeyFile::fail(const std::string& why) const {
    throw TlsError(fmt::format("cannot read {}: {}", path_, why));
}

void KeyFile::failForPassword() const {
    const std::string what = isPkcs12() ? "this PKCS#12 file" : "its encrypted private key";
    fail(password_.empty() ? fmt::format("{} needs a password; give it in {}", what, passwordSource_)
                           : fmt::format("the password in {} does not open {}", passwordSource_, what));
}

} // namespace orchard::net
