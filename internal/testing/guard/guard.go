// Package guard stands between tests and the emulator, and refuses what Spanner documents that it
// refuses and the emulator allows. The limits are those of Spanner's pages "Quotas & limits" and
// "Schema update best practices". Where a count cannot be known from outside, it errs high.
package guard

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"path"
	"strings"
	"sync"
	"time"

	"cloud.google.com/go/spanner/admin/database/apiv1/databasepb"
	"cloud.google.com/go/spanner/apiv1/spannerpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	maxRequestBytes      = 10 << 20 // of anything but a commit
	maxAdminRequestBytes = 1 << 20  // of an administrative action that carries no schema

	// A fixed window spares the pings with which gRPC would size it.
	flowWindow = 1 << 20
	// Workers keep their grown stacks from call to call.
	workers = 32
)

// Guard is a gRPC proxy on loopback, so it also sees admin clients and other processes.
type Guard struct {
	// Addr is for SPANNER_EMULATOR_HOST.
	Addr string

	server   *grpc.Server
	emulator *grpc.ClientConn
	schemas  sync.Map // by database, a *cachedSchema
	readOnly sync.Map // the txnKey of each read-only transaction that has an ID
}

// Start puts a guard in front of the emulator at an address.
func Start(emulator string) (*Guard, error) {
	conn, err := grpc.NewClient("passthrough:///"+emulator, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithStaticStreamWindowSize(flowWindow), grpc.WithStaticConnWindowSize(flowWindow),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	g := &Guard{Addr: listener.Addr().String(), emulator: conn}
	g.server = grpc.NewServer(grpc.UnknownServiceHandler(g.serve), grpc.ForceServerCodec(rawCodec{}),
		grpc.StaticStreamWindowSize(flowWindow), grpc.StaticConnWindowSize(flowWindow),
		grpc.MaxRecvMsgSize(math.MaxInt32), grpc.NumStreamWorkers(workers),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second}))
	go func() { _ = g.server.Serve(listener) }()
	return g, nil
}

// Stop ends the guard and the calls under way.
func (g *Guard) Stop() {
	g.server.Stop()
	_ = g.emulator.Close()
}

// serve handles any call. None of Spanner's has more than one request.
func (g *Guard) serve(_ any, caller grpc.ServerStream) error {
	ctx := caller.Context()
	method, _ := grpc.Method(ctx)
	var raw []byte
	if err := caller.RecvMsg(&raw); err != nil {
		return err
	}
	request, err := decode(method, raw)
	if err == nil {
		err = g.check(ctx, request)
	}
	if err != nil {
		return err
	}
	replies, trailer, failure := g.forward(ctx, method, raw)
	g.learn(request, replies)
	caller.SetTrailer(trailer)
	for _, reply := range replies {
		if err := caller.SendMsg(&reply); err != nil {
			return err
		}
	}
	return failure
}

// decode checks a request's size, and returns it if there is more to check or to learn from it.
func decode(method string, raw []byte) (request proto.Message, err error) {
	limit := maxRequestBytes
	switch path.Base(method) {
	case "Commit":
		request, limit = &spannerpb.CommitRequest{}, maxCommitBytes
	case "BatchWrite":
		request, limit = &spannerpb.BatchWriteRequest{}, maxCommitBytes
	case "BeginTransaction": // may carry one of its commit's mutations
		request, limit = &spannerpb.BeginTransactionRequest{}, maxCommitBytes
	case "Read", "StreamingRead":
		request = &spannerpb.ReadRequest{}
	case "ExecuteSql", "ExecuteStreamingSql":
		request = &spannerpb.ExecuteSqlRequest{}
	case "ExecuteBatchDml":
		request = &spannerpb.ExecuteBatchDmlRequest{}
	case "CreateDatabase":
		request = &databasepb.CreateDatabaseRequest{}
	case "UpdateDatabaseDdl":
		request = &databasepb.UpdateDatabaseDdlRequest{}
	case "DropDatabase":
		request = &databasepb.DropDatabaseRequest{}
	default:
		if !strings.HasPrefix(method, "/google.spanner.v1.") {
			limit = maxAdminRequestBytes
		}
	}
	switch {
	case len(raw) > limit && limit == maxCommitBytes:
		return nil, status.Errorf(codes.ResourceExhausted, "Received message larger than max (%d vs. %d)",
			len(raw), limit)
	case len(raw) > limit:
		return nil, invalid("Request payload size exceeds the limit: %d bytes.", limit)
	case request == nil:
		return nil, nil
	}
	return request, proto.Unmarshal(raw, request)
}

func (g *Guard) check(ctx context.Context, request proto.Message) error {
	switch request := request.(type) {
	case *spannerpb.CommitRequest:
		return g.checkCommit(ctx, request)
	case *spannerpb.BatchWriteRequest:
		for _, group := range request.GetMutationGroups() {
			commit := &spannerpb.CommitRequest{Session: request.GetSession(), Mutations: group.GetMutations()}
			if err := g.checkCommit(ctx, commit); err != nil {
				return err
			}
		}
	case *spannerpb.ReadRequest:
		if request.GetLockHint() != spannerpb.ReadRequest_LOCK_HINT_UNSPECIFIED && !g.isReadWrite(request) {
			return errLockHint
		}
	case *spannerpb.ExecuteSqlRequest:
		return checkSQL(request.GetSql(), request.GetParams(), g.isReadWrite(request))
	case *spannerpb.ExecuteBatchDmlRequest:
		for _, statement := range request.GetStatements() {
			if err := checkSQL(statement.GetSql(), statement.GetParams(), true); err != nil {
				return err
			}
		}
	case *databasepb.CreateDatabaseRequest:
		return checkDDL(parseSchema(nil), request.GetExtraStatements())
	case *databasepb.UpdateDatabaseDdlRequest:
		current, err := g.readSchema(ctx, request.GetDatabase())
		if err != nil {
			return err
		}
		return checkDDL(current, request.GetStatements())
	}
	return nil
}

// learn notes what later checks need, before the caller can act on the reply.
func (g *Guard) learn(request proto.Message, replies [][]byte) {
	switch request := request.(type) {
	case *databasepb.UpdateDatabaseDdlRequest:
		g.schemas.Delete(request.GetDatabase()) // the emulator has made the change by the time it replies
	case *databasepb.DropDatabaseRequest:
		g.schemas.Delete(request.GetDatabase())
	case *spannerpb.BeginTransactionRequest:
		var begun spannerpb.Transaction
		if request.GetOptions().GetReadOnly() != nil && len(replies) > 0 && proto.Unmarshal(replies[0], &begun) == nil {
			g.readOnly.Store(txnKey{request.GetSession(), string(begun.GetId())}, true)
		}
	case inTransaction:
		var result spannerpb.ResultSet // a PartialResultSet has its metadata in the same field
		if request.GetTransaction().GetBegin().GetReadOnly() != nil && len(replies) > 0 {
			_ = proto.Unmarshal(replies[0], &result) // the metadata comes first, and the rest may not fit
			id := result.GetMetadata().GetTransaction().GetId()
			g.readOnly.Store(txnKey{request.GetSession(), string(id)}, true)
		}
	}
}

type txnKey struct{ session, id string }

// inTransaction is a read or a query.
type inTransaction interface {
	GetSession() string
	GetTransaction() *spannerpb.TransactionSelector
}

func (g *Guard) isReadWrite(request inTransaction) bool {
	if id := request.GetTransaction().GetId(); id != nil {
		_, readOnly := g.readOnly.Load(txnKey{request.GetSession(), string(id)})
		return !readOnly
	}
	return request.GetTransaction().GetBegin().GetReadWrite() != nil
}

// forward gathers the replies, so that they and the status go back in one write.
func (g *Guard) forward(ctx context.Context, method string, request []byte) ([][]byte, metadata.MD, error) {
	header, _ := metadata.FromIncomingContext(ctx)
	stream, err := g.emulator.NewStream(metadata.NewOutgoingContext(ctx, header),
		&grpc.StreamDesc{ServerStreams: true}, method, grpc.ForceCodec(rawCodec{}))
	if err != nil {
		return nil, nil, err
	}
	_ = stream.SendMsg(&request) // if this fails, so does RecvMsg
	var replies [][]byte
	for {
		var reply []byte
		if err := stream.RecvMsg(&reply); errors.Is(err, io.EOF) {
			return replies, stream.Trailer(), nil
		} else if err != nil {
			return replies, stream.Trailer(), err
		}
		replies = append(replies, reply)
	}
}

func invalid(format string, values ...any) error {
	return status.Errorf(codes.InvalidArgument, format, values...)
}

// rawCodec passes messages as they are.
type rawCodec struct{}

func (rawCodec) Name() string                        { return "proto" }
func (rawCodec) Marshal(message any) ([]byte, error) { return *message.(*[]byte), nil }

func (rawCodec) Unmarshal(data []byte, message any) error {
	*message.(*[]byte) = data
	return nil
}
