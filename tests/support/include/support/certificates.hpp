#pragma once

#include <support/temporary_folder.hpp>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <vector>

/// A certificate with its key, as the PEM files NAME.crt and NAME.key.
class Certificate {
public:
    struct Terms {
        /// Without one, it signs itself and can sign others.
        const Certificate* issuer = nullptr;
        std::string alternativeNames = "DNS:localhost,IP:127.0.0.1";
        int daysLeft = 1;
        /// Attributes of the subject between its O and its CN, by OpenSSL's names.
        std::vector<std::pair<std::string, std::string>> attributes = {};
        /// 0 for the next one.
        long serial = 0;
    };

    Certificate(const orchard::test::TemporaryFolder& folder, const std::string& name, const Terms& terms)
        : file(folder.path(name + ".crt")), keyFile(folder.path(name + ".key")) {
        constexpr long day = 24 * 3600;
        static long serial = 0;
        X509* made = certificate_.get();
        X509_set_version(made, X509_VERSION_3);
        ASN1_INTEGER_set(X509_get_serialNumber(made), terms.serial != 0 ? terms.serial : ++serial);
        X509_gmtime_adj(X509_getm_notBefore(made), -10 * day);
        X509_gmtime_adj(X509_getm_notAfter(made), terms.daysLeft * day);
        addName("O", "Acme, Inc");
        for (const auto& [type, value] : terms.attributes) {
            addName(type.c_str(), value);
        }
        addName("CN", name);
        X509_set_pubkey(made, key_.get());
        const Certificate& issuer = terms.issuer != nullptr ? *terms.issuer : *this;
        X509_set_issuer_name(made, X509_get_subject_name(issuer.certificate_.get()));
        addExtension(NID_basic_constraints, terms.issuer != nullptr ? "CA:FALSE" : "critical,CA:TRUE");
        addExtension(NID_subject_alt_name, terms.alternativeNames);
        X509_sign(made, issuer.key_.get(), EVP_sha256());
        PEM_write_bio_X509(open(file).get(), made);
        PEM_write_bio_PrivateKey(open(keyFile).get(), key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
    }

    const std::string file;
    const std::string keyFile;

private:
    static std::unique_ptr<BIO, decltype(&BIO_free)> open(const std::string& path) {
        return {BIO_new_file(path.c_str(), "w"), &BIO_free};
    }

    void addName(const char* type, const std::string& value) {
        X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate_.get()), type, MBSTRING_UTF8,
                                   reinterpret_cast<const unsigned char*>(value.c_str()), -1, -1, 0);
    }

    void addExtension(int kind, const std::string& value) {
        X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str());
        X509_add_ext(certificate_.get(), extension, -1);
        X509_EXTENSION_free(extension);
    }

    std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key_{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"),
                                                             &EVP_PKEY_free};
    std::unique_ptr<X509, decltype(&X509_free)> certificate_{X509_new(), &X509_free};
};
