// Package server is "taskdump serve": it takes uploads, stores their reports and shows them.
//
// A request passes the guard in package access, and goes to package api or pages. Package intake
// makes a report of an upload, and package store keeps it. This package wires and runs them.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"taskdump/internal/server/access"
	"taskdump/internal/server/intake"
	"taskdump/internal/server/store"
	"taskdump/internal/settings"
)

// Config is all that a server is told.
type Config struct {
	Addr         string
	DataDir      string
	Token        string           // empty for none, which is allowed on loopback only
	ReadToken    string           // opens reports, but neither uploads nor deletes; empty for none
	BaseURL      *url.URL         // see [access.Site]
	ProxySignsIn bool             // the proxy at BaseURL keeps strangers out, so no token is needed
	Certificate  *tls.Certificate // nil for plain HTTP

	Retention time.Duration // zero keeps every report
	Drain     time.Duration // how long requests may go on once the server is told to stop
	Limits    intake.Limits
	Analysis  settings.Analysis
	Log       *slog.Logger
}

// A Server has its store open and its address bound.
type Server struct {
	config   Config
	listener net.Listener
	store    *store.Store
	http     *http.Server
}

// Listen binds the address and opens the store. The caller must go on to [Server.Serve].
func Listen(ctx context.Context, config Config) (*Server, error) {
	// The name is resolved once, so that what is checked is what is bound.
	address, err := net.ResolveTCPAddr("tcp", config.Addr)
	if err != nil {
		return nil, err
	}
	if config.Token == "" && !address.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address: set TASKDUMP_TOKEN to serve other machines", config.Addr)
	}
	if config.Token == "" && config.BaseURL != nil && !config.ProxySignsIn {
		return nil, errors.New("with --base-url, whoever reaches the proxy could read and delete every report: set TASKDUMP_TOKEN, or add --proxy-signs-in if it does")
	}
	if config.ReadToken != "" && (config.Token == "" || config.Token == config.ReadToken) {
		return nil, errors.New("TASKDUMP_READ_TOKEN would keep nobody from deleting: set TASKDUMP_TOKEN too, to another value")
	}
	uploads, err := intake.New(config.Limits, config.Analysis)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config}
	if s.listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, err
	}
	if s.store, err = store.Open(ctx, config.DataDir); err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	s.http = &http.Server{
		Handler:           newRouter(config, s.site(), s.store, uploads),
		ReadHeaderTimeout: config.Limits.Patience,
		ReadTimeout:       config.Limits.Patience, // An upload earns more as it goes.
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}
	if config.Certificate != nil {
		// It offers no HTTP/2, where an upload that waits its turn would stall others on its connection.
		s.listener = tls.NewListener(s.listener, &tls.Config{Certificates: []tls.Certificate{*config.Certificate}, MinVersion: tls.VersionTLS12})
	}
	s.warn(address.IP.IsLoopback())
	return s, nil
}

func (s *Server) site() access.Site {
	site := access.Site{Base: s.config.BaseURL}
	if s.config.Certificate != nil {
		site.Certificate = s.config.Certificate.Leaf
	}
	if host, _, _ := net.SplitHostPort(s.config.Addr); host != "" && net.ParseIP(host) == nil {
		site.Names = append(site.Names, host)
	}
	if host, err := os.Hostname(); err == nil && s.config.Token != "" {
		site.Names = append(site.Names, host)
	}
	return site
}

func (s *Server) warn(loopback bool) {
	const shortestToken = 16
	c := s.config
	for name, token := range map[string]string{"TASKDUMP_TOKEN": c.Token, "TASKDUMP_READ_TOKEN": c.ReadToken} {
		if token != "" && len(token) < shortestToken {
			c.Log.Warn(name + " is short enough to guess; make one with: openssl rand -hex 32")
		}
	}
	if !loopback && c.Certificate == nil && c.BaseURL == nil {
		c.Log.Warn("the token, the dumps and their reports travel unencrypted; use --tls-cert, or a proxy and --base-url")
	}
}

// URL returns the address that the server listens on.
func (s *Server) URL() string {
	if s.config.Certificate != nil {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// Serve answers requests until ctx ends. It then takes no new ones, lets those in hand finish, and closes the store.
func (s *Server) Serve(ctx context.Context) (err error) {
	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	background.Go(func() {
		<-ctx.Done()
		s.drain(context.WithoutCancel(ctx))
	})
	background.Go(func() {
		if err := s.store.Health(ctx); err != nil && ctx.Err() == nil {
			s.config.Log.Error("checking the store", "error", err)
		}
	})
	if s.config.Retention > 0 {
		background.Go(func() { s.expire(ctx) })
	}
	if err = s.http.Serve(s.listener); errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	stop()
	background.Wait()
	return errors.Join(err, s.store.Close())
}

func (s *Server) drain(ctx context.Context) {
	s.config.Log.Info("draining")
	ctx, cancel := context.WithTimeout(ctx, s.config.Drain)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		s.config.Log.Warn("cutting off the requests that did not finish", "after", s.config.Drain)
		_ = s.http.Close() // Its only error is the listener's, which is closed already.
	}
}

// expire deletes reports as they pass the retention.
func (s *Server) expire(ctx context.Context) {
	tick := time.Tick(min(max(s.config.Retention/10, time.Second), 10*time.Minute))
	for {
		count, err := s.store.DeleteBefore(ctx, time.Now().Add(-s.config.Retention))
		if count > 0 {
			s.config.Log.Info("deleted reports past the retention", "count", count)
		}
		if err != nil && ctx.Err() == nil {
			s.config.Log.Error("deleting reports past the retention", "error", err)
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}
