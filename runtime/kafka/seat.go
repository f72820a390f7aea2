package kafka

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// leaveTime fits into what a stopping worker allows after the last commit.
const leaveTime = 500 * time.Millisecond

// seat is a task's id as a static member. It is the same on every worker and in every
// run, so whoever comes next takes it over without waiting for a session to time out.
func seat(topic string, index int) string { return seatPrefix(topic) + strconv.Itoa(index) }

// seatPrefix leaves room for the index within the 249 bytes of an id.
func seatPrefix(topic string) string { return "stormproof-" + topic[:min(len(topic), 220)] + "-task" }

// clearSeats removes those that a crashed run with more tasks left behind. If that fails, they time out.
func (t *topic) clearSeats(ctx context.Context, group string, tasks int) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	described, _ := t.admin.DescribeGroups(ctx, group)
	for _, m := range described[group].Members {
		if m.InstanceID == nil {
			continue
		}
		suffix, ours := strings.CutPrefix(*m.InstanceID, seatPrefix(t.name))
		if index, err := strconv.Atoi(suffix); ours && err == nil && index >= tasks {
			_, _ = t.admin.LeaveGroup(ctx, kadm.LeaveGroup(group).InstanceIDs(*m.InstanceID))
		}
	}
}

// giveUpSeat frees the group for other programs. It names the member, so that it cannot remove a successor.
func (m *member) giveUpSeat() {
	id, _ := m.GroupMetadata()
	if m.close(); id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), leaveTime)
	defer cancel()
	request := kmsg.NewPtrLeaveGroupRequest()
	request.Group = m.group
	request.Members = []kmsg.LeaveGroupRequestMember{{MemberID: id, InstanceID: new(seat(m.topic.name, m.task.Index()))}}
	_, _ = request.RequestWith(ctx, m.topic.client) // or else it times out
}
