// Shop serves on the address that is its first argument, and parks as many workers as its second says.
// After a request for /stall, a refresh holds the store's lock while it waits for a silent peer.
// Each request for /lease leaves a goroutine behind.
package main

import (
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"strconv"
	"sync"
	"time"
)

type Store struct {
	mutex sync.Mutex
	stock int
}

func (s *Store) Take() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stock--
}

func (s *Store) Refresh(supplier net.Conn) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stock, _ = supplier.Read(make([]byte, 1))
}

func work(depth int, jobs <-chan int) {
	if depth > 0 {
		work(depth-1, jobs)
	}
	for range jobs {
	}
}

func renewLease(released <-chan struct{}) {
	for tick := time.Tick(time.Hour); ; {
		select {
		case <-tick:
		case <-released:
			return
		}
	}
}

func main() {
	workers, _ := strconv.Atoi(os.Args[2])
	jobs := make(chan int)
	for range workers {
		go work(10, jobs)
	}
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	store := &Store{}
	http.HandleFunc("/order", func(http.ResponseWriter, *http.Request) { store.Take() })
	http.HandleFunc("/lease", func(http.ResponseWriter, *http.Request) { go renewLease(make(chan struct{})) })
	http.HandleFunc("/stall", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "0")
		w.Header().Set("Connection", "close")
		_ = http.NewResponseController(w).Flush()
		if supplier, err := net.Dial("tcp", silent.Addr().String()); err == nil {
			store.Refresh(supplier)
		}
	})
	log.Fatal(http.ListenAndServe(os.Args[1], nil))
}
