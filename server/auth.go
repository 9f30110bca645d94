package server

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	plainMechanism = "SCRAM-SHA-256"
	boundMechanism = "SCRAM-SHA-256-PLUS"
	// scramIterations is PostgreSQL's count, which some drivers assume.
	scramIterations = 4096
)

// authenticator checks the one password, for any user name.
type authenticator struct {
	scram   *scram.Server
	binding scram.ChannelBinding
}

func newAuthenticator(password string, secure *tls.Config) (*authenticator, error) {
	hasher, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// Clients use a password as it is when it cannot be normalised.
		hasher, err = scram.SHA256.NewClientUnprepped("", password, "")
		if err != nil {
			return nil, err
		}
	}
	credentials, err := hasher.GetStoredCredentialsWithError(scram.KeyFactors{Salt: rand.Text(), Iters: scramIterations})
	if err != nil {
		return nil, err
	}
	a := &authenticator{binding: certificateBinding(secure)}
	a.scram, err = scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return credentials, nil })
	return a, err
}

// certificateBinding ties a login to the server's certificate. Some kinds, such as Ed25519, have no binding.
func certificateBinding(secure *tls.Config) scram.ChannelBinding {
	if secure == nil || len(secure.Certificates) != 1 || secure.Certificates[0].Leaf == nil {
		return scram.ChannelBinding{}
	}
	leaf := secure.Certificates[0].Leaf
	binding, err := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{leaf}})
	if err != nil || leaf.SignatureAlgorithm == x509.PureEd25519 {
		return scram.ChannelBinding{}
	}
	return binding
}

func (c *client) authenticate(user string) error {
	auth := c.server.auth
	mechanisms, binding := []string{plainMechanism}, scram.ChannelBinding{}
	if c.secure && auth.binding.IsSupported() {
		mechanisms, binding = []string{boundMechanism, plainMechanism}, auth.binding
	}
	refusal := sqlerr.New(sqlerr.InvalidPassword, "password authentication failed for user %q", user)
	first, err := exchange[*pgproto3.SASLInitialResponse](c, &pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms}, pgproto3.AuthTypeSASL)
	if err != nil {
		return err
	}
	bound := strings.HasPrefix(string(first.Data), "p=")
	if !slices.Contains(mechanisms, first.AuthMechanism) || bound != (first.AuthMechanism == boundMechanism) {
		return sqlerr.New(sqlerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	conversation := auth.scram.NewConversationWithChannelBinding(binding)
	challenge, err := conversation.Step(string(first.Data))
	if err != nil {
		return refusal
	}
	request := &pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}
	proof, err := exchange[*pgproto3.SASLResponse](c, request, pgproto3.AuthTypeSASLContinue)
	if err != nil {
		return err
	}
	signature, err := conversation.Step(string(proof.Data))
	if err != nil || !conversation.Valid() {
		return refusal
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	c.send(&pgproto3.AuthenticationOk{})
	return nil
}

// exchange sends a step of the login and returns the client's answer.
func exchange[Answer pgproto3.FrontendMessage](c *client, request pgproto3.BackendMessage, step uint32) (answer Answer, err error) {
	c.send(request)
	if err := c.flush(); err != nil {
		return answer, err
	}
	if err := c.backend.SetAuthType(step); err != nil {
		return answer, err
	}
	message, err := c.backend.Receive()
	if err != nil {
		return answer, receiveError(err)
	}
	answer, ok := message.(Answer)
	if !ok {
		return answer, sqlerr.New(sqlerr.ProtocolViolation, "expected a SASL response")
	}
	return answer, nil
}
