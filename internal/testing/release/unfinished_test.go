package release

import (
	"context"
	"sync/atomic"
	"testing"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	"cloud.google.com/go/spanner/admin/database/apiv1/databasepb"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/emptypb"

	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// A schema operation goes on when its caller dies, and the schema does not show it. The emulator
// finishes each at once, so this one exists only in the replies.
func TestAnUnfinishedSchemaOperationIsWaitedFor(t *testing.T) {
	const looksUntilDone = 3
	s := newSite(t, "format2")
	name := s.db.DatabaseName() + "/operations/unfinished"
	metadata := testkit.Must(anypb.New(&databasepb.UpdateDatabaseDdlMetadata{Database: s.db.DatabaseName()}))(t)
	result := &longrunningpb.Operation_Response{Response: testkit.Must(anypb.New(&emptypb.Empty{}))(t)}
	var looks, requests atomic.Int64
	look := func() *longrunningpb.Operation {
		operation := &longrunningpb.Operation{Name: name, Metadata: metadata}
		if looks.Add(1) >= looksUntilDone {
			operation.Done, operation.Result = true, result
		}
		return operation
	}
	s.convert(grpc.WithChainUnaryInterceptor(func(ctx context.Context, method string, request, reply any,
		conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		switch request := request.(type) {
		case *longrunningpb.GetOperationRequest:
			if request.GetName() == name {
				proto.Merge(reply.(proto.Message), look())
				return nil
			}
		case *databasepb.UpdateDatabaseDdlRequest:
			if requests.Add(1); looks.Load() < looksUntilDone {
				t.Errorf("%.80q was sent while an operation was unfinished", request.GetStatements()[0])
			}
		}
		err := invoke(ctx, method, request, reply, conn, options...)
		if list, is := reply.(*longrunningpb.ListOperationsResponse); is && err == nil {
			list.Operations = append(list.Operations, look())
		}
		return err
	}))
	if requests.Load() == 0 {
		t.Error("no schema request was seen")
	}
	s.wantExports()
}
