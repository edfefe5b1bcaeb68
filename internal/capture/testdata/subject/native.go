package main

// void callBack(void);
import "C"

func parkInC() { go func() { C.callBack() }() }

//export calledBack
func calledBack() { <-never }
