package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const instanceRoleHint = "AWS_EC2_METADATA_DISABLED=false for an EC2 instance's role"

// renewAhead keeps credentials from expiring between the signing of a request and its arrival.
const renewAhead = time.Minute

// An account is what the AWS variables and shared files say. AWS's own library reads them, since
// minio-go knows no profile but one with keys.
type account struct {
	aws.Config
	anonymous bool
}

// loadAccount also fetches the first credentials, so that a source that fails is named once and at once.
func loadAccount(ctx context.Context) (*account, error) {
	if (os.Getenv("AWS_ACCESS_KEY_ID") == "") != (os.Getenv("AWS_SECRET_ACCESS_KEY") == "") {
		return nil, errors.New("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
	}
	// By default the library ends by probing EC2's metadata address, on every laptop too.
	metadata := imds.ClientDisabled
	if strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "false") {
		metadata = imds.ClientEnabled
	}
	const stsRegion = "us-east-1" // Its credentials hold in every region.
	loaded, err := config.LoadDefaultConfig(ctx, config.WithEC2IMDSClientEnableState(metadata), config.WithDefaultRegion(stsRegion),
		config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = renewAhead }))
	if err != nil {
		return nil, misconfigured(err)
	}
	if aws.IsCredentialsProvider(loaded.Credentials, (*ec2rolecreds.Provider)(nil)) {
		if err := checkDefaultProfile(ctx); err != nil {
			return nil, misconfigured(err)
		}
		if metadata == imds.ClientDisabled {
			if profile := os.Getenv("AWS_PROFILE"); profile != "" {
				return nil, fmt.Errorf("the AWS profile %s has no credentials; unset AWS_PROFILE for anonymous requests, or set %s", profile, instanceRoleHint)
			}
			return &account{loaded, true}, nil
		}
	}
	if _, err := loaded.Credentials.Retrieve(ctx); err != nil {
		if metadata == imds.ClientDisabled && strings.Contains(err.Error(), "IMDS") {
			err = fmt.Errorf("%w (set %s)", err, instanceRoleHint)
		}
		return nil, fmt.Errorf("AWS credentials: %w", err)
	}
	return &account{Config: loaded}, nil
}

// misconfigured puts the library's account of a mistake on one line.
func misconfigured(err error) error {
	return errors.New("AWS configuration: " + strings.Join(strings.Fields(err.Error()), " "))
}

// checkDefaultProfile finds a role whose source_profile does not exist. The library takes that for
// a default profile that does not exist, and goes on without it.
func checkDefaultProfile(ctx context.Context) error {
	_, err := config.LoadSharedConfigProfile(ctx, config.DefaultSharedConfigProfile, func(o *config.LoadSharedConfigOptions) {
		o.ConfigFiles = []string{cmp.Or(os.Getenv("AWS_CONFIG_FILE"), config.DefaultSharedConfigFilename())}
		o.CredentialsFiles = []string{cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), config.DefaultSharedCredentialsFilename())}
	})
	if errors.As(err, new(config.SharedConfigAssumeRoleError)) {
		return err
	}
	return nil
}

// RetrieveWithCredContext is called for every request. The library's cache renews what expires.
func (a *account) RetrieveWithCredContext(request *credentials.CredContext) (credentials.Value, error) {
	if a.anonymous {
		return credentials.Value{SignerType: credentials.SignatureAnonymous}, nil
	}
	ctx := context.Background()
	if request != nil && request.Context != nil {
		ctx = request.Context
	}
	keys, err := a.Credentials.Retrieve(ctx)
	return credentials.Value{
		AccessKeyID: keys.AccessKeyID, SecretAccessKey: keys.SecretAccessKey, SessionToken: keys.SessionToken, SignerType: credentials.SignatureV4,
	}, err
}

func (a *account) Retrieve() (credentials.Value, error) { return a.RetrieveWithCredContext(nil) }

func (a *account) IsExpired() bool { return true }
