package serve

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/datus/datus/schema"
)

// TokenVariable names the environment variable that holds the bearer token.
const TokenVariable = "DATUS_SERVE_TOKEN"

const (
	endpointPath = "/mcp"
	maxBody      = 1 << 20

	headerTimeout   = 10 * time.Second
	requestTimeout  = 30 * time.Second
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 2 * time.Second
)

// Endpoint is an address that may be served, with the token that guards it.
type Endpoint struct {
	address, token string
}

// NewEndpoint reads "PORT", ":PORT" or "HOST:PORT". With no host it is loopback.
// Any other needs a token, which is otherwise optional.
func NewEndpoint(address, token string) (Endpoint, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return Endpoint{}, schema.Errorf(schema.CodeUsage, schema.Position{}, "%q is not an address to listen on", address).
			WithDetail("Write a port, such as 8080, or a host and a port, such as 127.0.0.1:8080.")
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	token = strings.TrimSpace(token)
	if ip, err := netip.ParseAddr(host); token == "" && (err != nil || !ip.IsLoopback()) {
		return Endpoint{}, schema.Errorf(schema.CodeUsage, schema.Position{}, "serving on %q needs a bearer token", address).
			WithDetail("Other machines could read the KB there.", "Set "+TokenVariable+" to a long random secret, or give only a port.")
	}
	return Endpoint{net.JoinHostPort(host, port), token}, nil
}

// ListenAndServe serves streamable HTTP until the context ends. It tells ready the
// URL as soon as that takes connections.
func (s *Server) ListenAndServe(ctx context.Context, endpoint Endpoint, ready func(url string)) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", endpoint.address)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go s.poll(ctx)

	server := &http.Server{
		Handler:           requireToken(endpoint.token, s.handler()),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: idleTimeout,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	ready("http://" + listener.Addr().String() + endpointPath)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	// Streams of notifications never end by themselves, so they are cut once requests have had their time.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

// handler keeps no sessions, so there are none to pile up or to lose in a restart.
// The SDK refuses a request to loopback that names another Host.
func (s *Server) handler() http.Handler {
	protocol := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.protocol },
		&mcp.StreamableHTTPOptions{Stateless: true, MaxRequestBodyBytes: maxBody})
	routes := http.NewServeMux()
	routes.HandleFunc(endpointPath, func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Mcp-Method") == listenMethod {
			_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // If it fails, so will the next write.
		}
		protocol.ServeHTTP(w, request)
	})
	return http.NewCrossOriginProtection().Handler(routes)
}

func requireToken(token string, next http.Handler) http.Handler {
	if token == "" {
		return next
	}
	// Digests have one length, so the time taken does not tell the token's.
	wanted := sha256.Sum256([]byte(token))
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		scheme, credentials, _ := strings.Cut(request.Header.Get("Authorization"), " ")
		given := sha256.Sum256([]byte(strings.TrimSpace(credentials)))
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the bearer token is missing or wrong", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, request)
	})
}
