package java

import (
	"strings"

	"taskdump/graph"
)

// A call is a method that has to do with waiting. If it blocks, a stack that ends in it is waiting;
// otherwise it only says what the wait above it is for.
type call struct {
	on     graph.Wait
	blocks bool
}

func waitOf(class, method string) call {
	for _, known := range calls[class[strings.LastIndexByte(class, '.')+1:]] {
		if strings.HasPrefix(method, known.prefix) && strings.Contains(class, known.pkg) { // A library can be shaded.
			return known.call
		}
	}
	return call{}
}

type knownCall struct {
	pkg, prefix string
	call
}

// calls is keyed by the class's simple name. Methods match by prefix, since releases add suffixes
// such as read0 and sleepNanos0.
var calls = index([]callRow{
	{graph.WaitParked, true, "jdk.internal.misc.Unsafe park"},
	{graph.WaitParked, true, "sun.misc.Unsafe park"},
	{graph.WaitParked, true, "java.lang.VirtualThread park"},
	{graph.WaitParked, true, "java.util.concurrent.locks.LockSupport park"},
	{graph.WaitScheduler, true, "java.lang.VirtualThread tryYield"},
	{graph.WaitCondition, true, "java.lang.Object wait"},
	{graph.WaitSleep, true, "java.lang.Thread sleep"},
	{graph.WaitSleep, true, "java.lang.VirtualThread sleep"},

	{graph.WaitNetwork, true, "sun.nio.ch.SocketDispatcher read write"},
	{graph.WaitNetwork, true, "sun.nio.ch.Net poll connect"},
	{graph.WaitNetwork, true, "java.net.SocketInputStream socketRead"},
	{graph.WaitNetwork, true, "java.net.SocketOutputStream socketWrite"},
	{graph.WaitNetwork, true, "java.net.PlainSocketImpl socketConnect"},
	{graph.WaitNetwork, true, "java.net.DualStackPlainSocketImpl connect waitForConnect"},
	{graph.WaitNetwork, true, "java.net.Inet4AddressImpl lookupAllHostAddr getHostByAddr"},
	{graph.WaitNetwork, true, "java.net.Inet6AddressImpl lookupAllHostAddr getHostByAddr"},
	{graph.WaitNetwork, true, "java.net.Socket$SocketInputStream read"},
	{graph.WaitNetwork, true, "java.net.Socket$SocketOutputStream write"},
	{graph.WaitNetwork, true, "libcore.io.Linux recvfrom poll connect android_getaddrinfo"},
	{graph.WaitNetwork, false, "sun.nio.ch.NioSocketImpl read write connect"},
	{graph.WaitNetwork, false, "sun.nio.ch.SocketChannelImpl read write connect blockingRead blockingWrite"},

	{graph.WaitPoll, true, "sun.nio.ch.Net accept"},
	{graph.WaitPoll, true, "sun.nio.ch.ServerSocketChannelImpl accept"},
	{graph.WaitPoll, true, "java.net.PlainSocketImpl socketAccept"},
	{graph.WaitPoll, true, "java.net.DualStackPlainSocketImpl accept waitForNewConnection"},
	{graph.WaitPoll, true, "java.net.PlainDatagramSocketImpl receive"},
	{graph.WaitPoll, true, "sun.nio.ch.DatagramChannelImpl receive"},
	{graph.WaitPoll, true, "sun.nio.ch.EPoll wait"},
	{graph.WaitPoll, true, "sun.nio.ch.WEPoll wait"},
	{graph.WaitPoll, true, "sun.nio.ch.KQueue poll keventPoll"},
	{graph.WaitPoll, true, "sun.nio.ch.EPollArrayWrapper epollWait"},
	{graph.WaitPoll, true, "sun.nio.ch.KQueueArrayWrapper kevent"},
	{graph.WaitPoll, true, "sun.nio.ch.DevPollArrayWrapper poll"},
	{graph.WaitPoll, true, "sun.nio.ch.PollArrayWrapper poll"},
	{graph.WaitPoll, true, "sun.nio.ch.PollSelectorImpl poll"},
	{graph.WaitPoll, true, "sun.nio.fs.WindowsNativeDispatcher GetQueuedCompletionStatus"},
	{graph.WaitPoll, true, "sun.awt.X11.XToolkit waitForEvents"},
	{graph.WaitPoll, true, "sun.awt.windows.WToolkit eventLoop"},
	{graph.WaitPoll, true, "org.apache.tomcat.jni.Poll poll"},
	{graph.WaitPoll, true, "org.apache.tomcat.jni.Socket accept"},
	{graph.WaitPoll, true, "sun.nio.ch.Iocp getQueuedCompletionStatus"},
	{graph.WaitPoll, true, "sun.nio.ch.WindowsSelectorImpl$SubSelector poll"},
	{graph.WaitPoll, true, "sun.nio.fs.LinuxWatchService poll"},
	{graph.WaitPoll, true, "io.netty.channel.epoll.Native epollWait"},
	{graph.WaitPoll, true, "io.netty.channel.kqueue.Native keventWait"},
	{graph.WaitPoll, true, "io.netty.channel.uring.Native ioUringEnter"},
	{graph.WaitPoll, true, "android.os.MessageQueue nativePollOnce"},
	{graph.WaitPoll, false, "java.net.ServerSocket accept"},
	{graph.WaitPoll, false, "java.net.DatagramSocket receive"},
	{graph.WaitPoll, false, "sun.nio.ch.SelectorImpl select"},
	{graph.WaitPoll, false, "sun.nio.ch.Poller subPollerLoop pollLoop pollerLoop"},

	{graph.WaitSyscall, true, "java.io.FileInputStream read open"},
	{graph.WaitSyscall, true, "java.io.FileOutputStream write open"},
	{graph.WaitSyscall, true, "java.io.RandomAccessFile read write open"},
	{graph.WaitSyscall, true, "java.io.FileDescriptor sync"},
	{graph.WaitSyscall, true, "sun.nio.ch.FileDispatcherImpl read write pread pwrite force"},
	{graph.WaitSyscall, true, "sun.nio.ch.UnixFileDispatcherImpl read write pread pwrite force"},
	{graph.WaitSyscall, true, "sun.nio.fs.UnixNativeDispatcher open stat lstat readdir"},
	{graph.WaitSyscall, true, "java.lang.ProcessHandleImpl waitForProcessExit"},
	{graph.WaitSyscall, true, "java.lang.UNIXProcess waitForProcessExit"},
	{graph.WaitSyscall, true, "java.lang.ProcessImpl waitForInterruptibly waitForTimeoutInterruptibly"},
	{graph.WaitSyscall, true, "libcore.io.Linux read write pread pwrite fsync fdatasync open stat"},
	{graph.WaitSyscall, false, "java.lang.ProcessImpl waitFor"},
	{graph.WaitSyscall, false, "java.lang.UNIXProcess waitFor"},

	{graph.WaitRuntime, true, "java.lang.ref.Reference waitForReferencePendingList"},
	{graph.WaitRuntime, true, "java.lang.VirtualThread takeVirtualThreadListToUnblock"},
	{graph.WaitRuntime, false, "java.lang.ref.ReferenceQueue remove"},

	{graph.WaitLock, false, "java.util.concurrent.locks.ReentrantLock lock tryLock"},
	{graph.WaitReadLock, false, "java.util.concurrent.locks.ReentrantReadWriteLock$ReadLock lock tryLock"},
	{graph.WaitWriteLock, false, "java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock lock tryLock"},
	{graph.WaitReadLock, false, "java.util.concurrent.locks.StampedLock readLock tryReadLock"},
	{graph.WaitWriteLock, false, "java.util.concurrent.locks.StampedLock writeLock tryWriteLock"},
	{graph.WaitPermit, false, "java.util.concurrent.Semaphore acquire tryAcquire"},
	{graph.WaitCondition, false, "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject await"},
	{graph.WaitCondition, false, "java.util.concurrent.locks.AbstractQueuedLongSynchronizer$ConditionObject await"},

	{graph.WaitReceive, false, "java.util.concurrent.ArrayBlockingQueue take poll"},
	{graph.WaitReceive, false, "java.util.concurrent.LinkedBlockingQueue take poll"},
	{graph.WaitReceive, false, "java.util.concurrent.LinkedBlockingDeque take poll"},
	{graph.WaitReceive, false, "java.util.concurrent.LinkedTransferQueue take poll"},
	{graph.WaitReceive, false, "java.util.concurrent.PriorityBlockingQueue take poll"},
	{graph.WaitReceive, false, "java.util.concurrent.SynchronousQueue take poll"},
	{graph.WaitReceive, false, "java.util.concurrent.DelayQueue take poll"},
	{graph.WaitReceive, false, "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue take poll"},
	{graph.WaitReceive, false, "java.util.concurrent.ForkJoinPool awaitWork"},
	{graph.WaitSend, false, "java.util.concurrent.ArrayBlockingQueue put offer"},
	{graph.WaitSend, false, "java.util.concurrent.LinkedBlockingQueue put offer"},
	{graph.WaitSend, false, "java.util.concurrent.LinkedBlockingDeque put offer"},
	{graph.WaitSend, false, "java.util.concurrent.LinkedTransferQueue transfer tryTransfer"},
	{graph.WaitSend, false, "java.util.concurrent.SynchronousQueue put offer"},

	{graph.WaitFuture, false, "java.util.concurrent.FutureTask get"},
	{graph.WaitFuture, false, "java.util.concurrent.CompletableFuture get join"},
	{graph.WaitFuture, false, "java.util.concurrent.ForkJoinTask get join invoke awaitDone externalAwaitDone"},
	{graph.WaitFuture, false, "java.util.concurrent.ExecutorCompletionService take poll"},
	{graph.WaitJoin, false, "java.util.concurrent.CountDownLatch await"},
	{graph.WaitJoin, false, "java.util.concurrent.CyclicBarrier await"},
	{graph.WaitJoin, false, "java.util.concurrent.Phaser arriveAndAwait awaitAdvance"},
	{graph.WaitJoin, false, "java.util.concurrent.ThreadPoolExecutor awaitTermination"},
	{graph.WaitJoin, false, "java.lang.Thread join"},
	{graph.WaitJoin, false, "jdk.internal.misc.ThreadFlock awaitAll close"},
	{graph.WaitJoin, false, "kotlinx.coroutines.BlockingCoroutine joinBlocking"},
})

// A callRow names a class and then its methods, split by spaces.
type callRow struct {
	on      graph.Wait
	blocks  bool
	methods string
}

func index(rows []callRow) map[string][]knownCall {
	bySimpleName := map[string][]knownCall{}
	for _, row := range rows {
		words := strings.Fields(row.methods)
		pkg, name := SplitFunction(words[0])
		for _, prefix := range words[1:] {
			bySimpleName[name] = append(bySimpleName[name], knownCall{pkg, prefix, call{row.on, row.blocks}})
		}
	}
	return bySimpleName
}
