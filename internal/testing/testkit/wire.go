package testkit

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"
	"sync/atomic"

	"cloud.google.com/go/spanner/apiv1/spannerpb"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"fingertrackid.dev/ftid/internal/history"
)

// Call is one gRPC call from the service to a dependency.
type Call struct {
	// Method is such as Commit, StreamingRead or AccessSecretVersion.
	Method        string
	SecretManager bool
	Request       proto.Message
}

// TraceList gives the kind and the role of the first list that a read of traces asks for.
func TraceList(read *spannerpb.ReadRequest) (history.Kind, history.Role) {
	first := read.GetKeySet().GetRanges()[0]
	key := cmp.Or(first.GetStartClosed(), first.GetStartOpen()).GetValues()
	kind, _ := strconv.Atoi(key[1].GetStringValue())
	role, _ := strconv.Atoi(key[3].GetStringValue())
	return history.Kind(kind), history.Role(role)
}

// Tap decides a call's fate. Calling send lets it take effect; the error returned is what the
// service sees, so an error after send is a lost reply.
type Tap func(ctx context.Context, call Call, send func() error) error

// Wire sits between an instance and its dependencies. Pass Dial() as service.Seams.Dial.
type Wire struct{ tap atomic.Pointer[Tap] }

// Set replaces the tap. With nil, calls pass untouched.
func (w *Wire) Set(tap Tap) { w.tap.Store(&tap) }

// Dial gives the options that put the wire in place.
func (w *Wire) Dial() []grpc.DialOption {
	unary := func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
		invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		return w.pass(ctx, method, request, func() error {
			return invoke(ctx, method, request, reply, conn, options...)
		})
	}
	stream := func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer,
		options ...grpc.CallOption) (grpc.ClientStream, error) {
		inner, err := open(ctx, desc, conn, method, options...)
		return &tappedStream{ClientStream: inner, wire: w, ctx: ctx, method: method}, err
	}
	return []grpc.DialOption{grpc.WithChainUnaryInterceptor(unary), grpc.WithChainStreamInterceptor(stream)}
}

func (w *Wire) pass(ctx context.Context, method string, request any, send func() error) error {
	tap := w.tap.Load()
	if tap == nil || *tap == nil {
		return send()
	}
	return (*tap)(ctx, Call{Method: path.Base(method), SecretManager: strings.Contains(method, "secretmanager"),
		Request: request.(proto.Message)}, send)
}

// tappedStream holds back the one request of a streaming read until its first result is asked
// for, so that the two make one Call.
type tappedStream struct {
	grpc.ClientStream
	wire    *Wire
	ctx     context.Context
	method  string
	request any
}

func (s *tappedStream) SendMsg(request any) error { s.request = request; return nil }

func (s *tappedStream) CloseSend() error { return nil }

func (s *tappedStream) RecvMsg(reply any) error {
	request := s.request
	if request == nil {
		return s.ClientStream.RecvMsg(reply)
	}
	s.request = nil
	return s.wire.pass(s.ctx, s.method, request, func() error {
		// At EOF the stream has failed, and RecvMsg says why.
		if err := s.ClientStream.SendMsg(request); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := s.ClientStream.CloseSend(); err != nil {
			return err
		}
		return s.ClientStream.RecvMsg(reply)
	})
}
